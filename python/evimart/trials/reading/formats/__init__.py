"""The registry of export formats. A new format is one module here and one entry in `FORMATS`."""

import re

from evimart.trials.reading.citation import ExportFormat
from evimart.trials.reading.formats import (
    bibtex,
    clinicaltrials_json,
    cochrane_text,
    endnote_tagged,
    endnote_xml,
    ictrp_xml,
    json_lines,
    medline,
    ovid_tagged,
    pubmed_xml,
    refworks_tagged,
    ris,
    tab_text,
    tabular,
    web_of_science,
)

FORMATS = (
    pubmed_xml.FORMAT,
    endnote_xml.FORMAT,
    ictrp_xml.FORMAT,
    medline.FORMAT,
    ris.FORMAT,
    ovid_tagged.FORMAT,
    cochrane_text.FORMAT,
    web_of_science.FORMAT,
    endnote_tagged.FORMAT,
    refworks_tagged.FORMAT,
    bibtex.FORMAT,
    clinicaltrials_json.FORMAT,
    json_lines.FORMAT,
    tab_text.FORMAT,
)


def detect_format(head: str) -> ExportFormat | None:
    """Return the format of a text file from its first characters, `head`.

    One format's signature may be quoted in another's abstract, so the earliest match decides.
    """
    matches = ((re.search(candidate.signature, head), candidate) for candidate in FORMATS)
    offsets = {candidate: match.start() for match, candidate in matches if match}
    if tabular.has_export_header(head[: min(offsets.values(), default=None)]):
        return tabular.FORMAT
    return min(offsets, key=offsets.__getitem__, default=None)
