"""The Cochrane Library's plain text (citation-export.txt)."""

import re
from collections.abc import Iterator
from pathlib import Path

from evimart.trials.names import convert_medline_name
from evimart.trials.reading.citation import LINE_START, Citation, ExportFormat
from evimart.trials.reading.fields import Fields, read_tagged

# An abstract's lines can start with headings such as "AIM:", so only known tags count.
_TAG = re.compile(
    r"\n[ \t]*(ID|AU|TI|SO|YR|VL|NO|PG|PM|XR|PT|KY|CC|DOI|AB|US|PB|AD|Record)(?::(?=\s|$)| #\d)"
)
_START = re.compile(r"\n[ \t]*ID: +(?:CN-|CD|MR)\d")
_TEXT_TAGS = {
    **{"title": ("TI",), "abstract": ("AB",), "journal": ("SO",), "date": ("YR",)},
    **{"volume": ("VL",), "issue": ("NO",), "pages": ("PG",), "doi": ("DOI",)},
    **{"pmid": ("PM",), "accession": ("ID",)},
}
_LIST_TAGS = {
    **{"authors": ("AU",), "keywords": ("KY",), "publication_types": ("PT",)},
    **{"links": ("US", "XR"), "affiliations": ("AD",)},
}


def read_citations(path: Path) -> Iterator[Citation]:
    return read_tagged(path, _START, _TAG, _convert_record, title_tag="TI")


def _convert_record(fields: Fields) -> Citation:
    citation = fields.build_citation(_TEXT_TAGS, _LIST_TAGS)
    citation.database = "Cochrane Library"
    if citation.accession.startswith("CN-"):  # a review has whole given names: `Xsima Ann B`
        citation.authors = list(map(convert_medline_name, citation.authors))
    return citation


FORMAT = ExportFormat(
    "Cochrane Library text", rf"{LINE_START}ID: +(?:CN-|CD|MR)\d", read_citations, b"\nID: CN-"
)
