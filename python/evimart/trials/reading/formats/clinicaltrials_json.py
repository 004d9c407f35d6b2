"""ClinicalTrials.gov JSON: a list of studies, one study, or a page of its API."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from evimart.errors import InputError
from evimart.trials.reading.citation import Citation, ExportFormat
from evimart.trials.reading.columns import convert_row
from evimart.trials.reading.formats.json_lines import convert_strings
from evimart.trials.reading.splitting import read_text

# The columns of the registry's CSV export, and their paths below `protocolSection`.
_COLUMN_PATHS = {
    "NCT Number": "identificationModule.nctId",
    "Brief Title": "identificationModule.briefTitle",
    "Official Title": "identificationModule.officialTitle",
    "Acronym": "identificationModule.acronym",
    "Other IDs": "identificationModule.secondaryIdInfos.id",
    "Secondary ID": "identificationModule.orgStudyIdInfo.id",
    "Brief Summary": "descriptionModule.briefSummary",
    "Conditions": "conditionsModule.conditions",
    "Keywords": "conditionsModule.keywords",
    "Interventions": "armsInterventionsModule.interventions.name",
    "Primary Outcome Measures": "outcomesModule.primaryOutcomes.measure",
    "Sponsor": "sponsorCollaboratorsModule.leadSponsor.name",
    "First Posted": "statusModule.studyFirstPostDateStruct.date",
    "Start Date": "statusModule.startDateStruct.date",
}
_MARKDOWN_ESCAPE = re.compile(r"\\(?=[^\w\s])")  # the registry writes `p\<0.05`


def read_citations(path: Path) -> Iterator[Citation]:
    try:
        document = json.loads("".join(read_text(path)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Download it again.") from None
    for study in _select_values(document, ["studies"]) or _select_values(document, []):
        cells = [
            "; ".join(convert_strings(_select_values(study, ["protocolSection", *keys.split(".")])))
            for keys in _COLUMN_PATHS.values()
        ]
        unescaped = [_MARKDOWN_ESCAPE.sub("", cell) for cell in cells]
        yield convert_row(list(_COLUMN_PATHS), unescaped)


def _select_values(node: object, keys: list[str]) -> list[object]:
    """Return the values at the path `keys` below `node`, through every item of each list."""
    if isinstance(node, list):
        return [value for item in node for value in _select_values(item, keys)]
    if not keys:
        return [node]
    is_present = isinstance(node, dict) and keys[0] in node
    return _select_values(node[keys[0]], keys[1:]) if is_present else []  # type: ignore[index]


FORMAT = ExportFormat(
    "ClinicalTrials.gov JSON",
    r'\A\s*[\[{](?s:.*?)"protocolSection"\s*:',
    read_citations,
    b'"protocolSection"',
)
