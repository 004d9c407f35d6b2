"""Ovid's tagged text (.ovd, .cgi, and the Reprint/Medlars format)."""

import re
from collections.abc import Iterator
from pathlib import Path

from evimart.trials.names import convert_medline_name
from evimart.trials.reading.citation import LINE_START, Citation, ExportFormat
from evimart.trials.reading.fields import Fields, read_tagged

# A record starts with its number in angle brackets, with a VN line, or with both.
_NUMBER = r"<\d+\.? ?>"
_START = re.compile(rf"\n{_NUMBER}(?:\s*\nVN +-)?|\nVN +- Ovid")
_TAG = re.compile(r"\n([A-Z][A-Z0-9]) {1,2}[-\u2013\u2014](?=\s|$)")
_TEXT_TAGS = {
    **{"title": ("TI", "OT"), "abstract": ("AB",), "doi": ("DO", "DI"), "pmid": ("PM",)},
    **{"accession": ("UI", "AN"), "database": ("DB",)},
}
_LIST_TAGS = {"keywords": ("KW", "ID"), "publication_types": ("PT", "DT"), "links": ("XL", "UR")}
# MEDLINE writes "J. 14(2):101-9, 2021", Embase "J. 14 (2) (pp 101-109), 2021", and PsycInfo
# "J. Vol.14(2), 2021, pp. 101-109".
_SOURCE = re.compile(
    r"(?P<journal>.+?)\. (?:Vol\. ?)?(?P<volume>\d+[A-Z]?(?: Suppl ?\w*)?) ?(?=[(:,])"
    r"(?:\((?!pp|no pag)(?P<issue>[^)]*)\))?"
)
# Journals@Ovid writes "J December 2021;14(2):101-109".
_DATED_SOURCE = re.compile(
    r"(?P<journal>.+?)\.?(?: (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
    r"[a-z]{0,6}(?:/\w+)?)?"
    r"(?: \d\d?,)? (?P<year>(?:19|20)\d\d);(?P<volume>\d+)(?:\((?P<issue>[^)]*)\))?"
)
_PAGES = re.compile(r"(?:\bpp\.? |[\d)]:|Article Number: |ArtID )([A-Za-z]*\d\w*(?:-\w+)?)")
_YEAR = re.compile(r"[,.] (?:[A-Z][\w.-]* (?:\d\d?, )?)?((?:19|20)\d\d)\b(?![(:])")
# A role, degrees, or the mark of an affiliation.
_AUTHOR_SUFFIX = re.compile(r"\s*\[.*|(?<=[a-z.]) (?:Ph\.?D|M\.?Sc|MPH)\b.*|[\s\d*+,]+$", re.DOTALL)
# In `Hill MD`, with no comma, MD is initials.
_MEDICAL_DEGREE = re.compile(r"(, \S+(?: [A-Z]\.)*) MD\b.*", re.DOTALL)


def read_citations(path: Path) -> Iterator[Citation]:
    return read_tagged(path, _START, _TAG, _convert_record, title_tag="TI")


def _convert_record(fields: Fields) -> Citation:
    citation = fields.build_citation(_TEXT_TAGS, _LIST_TAGS)
    source = " ".join(fields.get_first("SO").split())[:1000]
    match = _DATED_SOURCE.match(source) or _SOURCE.match(source)
    parts = match.groupdict("") if match else {}
    journal = parts.get("journal") or source.partition(". ")[0]
    details = source[len(journal) :]
    citation.journal = fields.get_first("JN", "JT") or journal
    citation.volume = fields.get_first("VO", "VI") or parts.get("volume", "")
    citation.issue = fields.get_first("IP") or parts.get("issue", "")
    citation.pages = fields.get_first("PG") or "".join(_PAGES.findall(details)[:1])
    year = parts.get("year") or "".join(_YEAR.findall(details)[:1])
    citation.date = fields.get_first("YR", "DP") or year
    if full_names := fields.get_all("FA"):
        citation.authors = full_names
    else:
        names = (_MEDICAL_DEGREE.sub(r"\1", name) for name in fields.get_all("AU"))
        names = (_AUTHOR_SUFFIX.sub("", name) for name in names)
        citation.authors = list(map(convert_medline_name, names))
    citation.affiliations = fields.get_all("IN")
    citation.mesh = [heading.partition("/")[0].strip("* ") for heading in fields.get_all("MH")]
    citation.registrations = fields.get_all("CN", "SI", "SA")
    citation.relations = fields.get_all("CM")
    # The Reprint/Medlars format has no DB line, but MEDLINE's records have a status.
    citation.database = citation.database or fields.get_first("ST")
    return citation


FORMAT = ExportFormat(
    "Ovid tagged text",
    rf"{LINE_START}(?:VN +- Ovid|{_NUMBER}\s+(?!TY)[A-Z]{{2}} {{1,2}}- )",
    read_citations,
    b"\nVN  - ",
)
