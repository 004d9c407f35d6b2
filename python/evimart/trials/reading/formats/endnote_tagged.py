"""EndNote's tagged text (.enw), which Google Scholar and many publishers write too."""

import re
from collections.abc import Iterator
from pathlib import Path

from evimart.trials.reading.citation import LINE_START, Citation, ExportFormat
from evimart.trials.reading.fields import Fields, read_tagged

_START = re.compile(r"\n[ \t]*%0 ")
_TAG = re.compile(r"\n[ \t]*%([^\sa-z])(?= |\n|$)")
_TEXT_TAGS = {
    **{"title": ("T", "Q"), "abstract": ("X",), "journal": ("J", "B", "O"), "date": ("D", "8")},
    **{"volume": ("V",), "issue": ("N",), "pages": ("P",), "doi": ("R",), "accession": ("M",)},
    "reference_type": ("0",),
}
_LIST_TAGS = {"publication_types": ("9",)}


def read_citations(path: Path) -> Iterator[Citation]:
    return read_tagged(path, _START, _TAG, _convert_record, title_tag="T")


def _convert_record(fields: Fields) -> Citation:
    citation = fields.build_citation(_TEXT_TAGS, _LIST_TAGS)
    citation.authors = fields.get_lines("A")
    citation.affiliations = fields.get_lines("+")
    citation.keywords = fields.get_lines("K")
    citation.links = fields.get_lines("U")
    citation.notes = "\n".join(fields.get_all("Z", "<"))
    citation.database = " ".join(fields.get_all("~", "W"))
    citation.publication_types.append(citation.reference_type)
    return citation


FORMAT = ExportFormat("EndNote tagged text", rf"{LINE_START}%0 \w", read_citations, b"\n%0 ")
