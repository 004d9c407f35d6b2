"""The RefWorks tagged format, which ProQuest and CNKI write too."""

import re
from collections.abc import Iterator
from pathlib import Path

from evimart.trials.reading.citation import LINE_START, Citation, ExportFormat
from evimart.trials.reading.fields import Fields, read_tagged

_START = re.compile(r"\nRT [A-Z]")
# Continuation lines are not indented, so only the format's own tags count. CNKI writes `vo`.
_TAG = re.compile(
    r"\n(RT|SR|ID|A[1-6]|T[1-3]|JF|JO|YR|FD|VO|vo|IS|SP|OP|K1|AB|NO|ED|PB|PP|SN|AV|AD|AN|LA|CL|SF|OT"
    r"|LK|DO|CN|DB|DS|IP|RD|ST|U\d\d?|UL|SL|LL|CR|WT|WV|WP|OL|PMID|PMCID|ER)(?= |\n|$)"
)
_TEXT_TAGS = {
    **{"title": ("T1", "OT"), "abstract": ("AB",), "journal": ("JF", "JO", "T2"), "notes": ("NO",)},
    **{"date": ("YR", "FD"), "volume": ("VO",), "issue": ("IS",), "doi": ("DO",)},
    **{"pmid": ("PMID",), "accession": ("AN",), "database": ("DB",), "reference_type": ("RT",)},
}
_LIST_TAGS = {
    **{"authors": ("A1",), "keywords": ("K1",), "affiliations": ("AD",)},
    **{"links": ("UL", "LK"), "publication_types": ("RT",)},
}


def read_citations(path: Path) -> Iterator[Citation]:
    return read_tagged(path, _START, _TAG, _convert_record, title_tag="T1")


def _convert_record(fields: Fields) -> Citation:
    citation = fields.build_citation(_TEXT_TAGS, _LIST_TAGS)
    citation.pages = fields.get_page_range(("SP",), ("OP",))
    return citation


FORMAT = ExportFormat(
    "RefWorks tagged text",
    rf"{LINE_START}RT [A-Z][\w ,/]{{2,40}}[\r\n]+(?:SR|ID|A[1-6N]|T[12]|J[FO]|YR|AB|DB) ",
    read_citations,
    b"\nRT ",
)
