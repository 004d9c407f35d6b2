"""Web of Science's plain text (savedrecs.txt, .ciw)."""

import re
from collections.abc import Iterator
from pathlib import Path

from evimart.trials.reading.citation import LINE_START, Citation, ExportFormat
from evimart.trials.reading.fields import Fields, read_tagged

_START = re.compile(r"\nPT [A-Z]")
_TAG = re.compile(r"\n([A-Z][A-Z0-9])(?= |\n|$)")  # a continuation line is indented
_TEXT_TAGS = {
    **{"title": ("TI",), "abstract": ("AB",), "journal": ("SO",), "date": ("PY", "EA", "PD")},
    **{"volume": ("VL",), "issue": ("IS",), "doi": ("DI",), "pmid": ("PM",), "accession": ("UT",)},
    "notes": ("EM",),
}
_LIST_TAGS = {"keywords": ("DE", "ID"), "publication_types": ("DT",), "mesh": ("MH",)}
_REFERENCE_TYPES = {"J": "JOUR", "B": "CHAP", "C": "CPAPER", "P": "PAT"}
_AUTHORS_PREFIX = re.compile(r"^\s*\[[^\]]*\]")


def read_citations(path: Path) -> Iterator[Citation]:
    return read_tagged(path, _START, _TAG, _convert_record, title_tag="TI")


def _convert_record(fields: Fields) -> Citation:
    citation = fields.build_citation(_TEXT_TAGS, _LIST_TAGS)
    citation.database = "Web of Science"
    citation.reference_type = _REFERENCE_TYPES.get(fields.get_first("PT"), "")
    citation.pages = fields.get_page_range(("BP", "AR"), ("EP",)).removeprefix("UNSP ")
    citation.authors = [name.strip() for name in fields.get_lines("AF") or fields.get_lines("AU")]
    citation.group_authors = fields.get_lines("CA", "GP")
    citation.affiliations = [_AUTHORS_PREFIX.sub("", line) for line in fields.get_lines("C1")]
    citation.grants = find_grants(fields.get_all("FU"))
    return citation


def find_grants(funders: list[str]) -> list[str]:
    """Return the grant numbers in `funders`, which are written as `Agency [number, number]`."""
    return [
        number
        for funder in funders
        for numbers in re.findall(r"\[([^\[\]]*)\]", funder)
        for number in numbers.split(",")
        if re.search(r"\d", number)
    ]


FORMAT = ExportFormat(
    "Web of Science text",
    rf"{LINE_START}(?:FN (?:Clarivate|Thomson|ISI)|PT [A-Z] *[\r\n]+[A-Z]{{2}} )",
    read_citations,
    b"\nPT J",
)
