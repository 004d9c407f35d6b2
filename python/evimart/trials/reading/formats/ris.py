"""RIS, as each vendor writes it."""

import re
from collections.abc import Iterator
from pathlib import Path

from evimart.trials.names import parse_authors, split_author_lines
from evimart.trials.reading.citation import LINE_START, Citation, ExportFormat
from evimart.trials.reading.fields import Fields, describe_repeated_titles, parse_tags
from evimart.trials.reading.formats.web_of_science import find_grants
from evimart.trials.reading.splitting import split_text

type Values = list[tuple[str, str]]

# A word processor leaves no-break spaces and dashes in the tags.
_PAD, _DASH = "[ \t\u00a0]", "[-\u2013\u2014]"
_START = re.compile(rf"\n{_PAD}{{0,8}}TY{_PAD}{{0,3}}{_DASH}(?=\s)", re.IGNORECASE)
_TAG = re.compile(
    rf"\n{_PAD}{{0,8}}([A-Z][A-Z0-9](?={_PAD}{{1,3}}{_DASH}(?:\s|$))|[A-Za-z][A-Za-z0-9](?=  -)"
    rf"|TY|ER(?={_PAD}{{0,3}}{_DASH}(?!\w))){_PAD}{{0,3}}{_DASH}"
)
_PUBLICATION_TYPES = {
    **dict.fromkeys(("ABST", "CONF", "CPAPER"), "Conference abstract"),
    **dict.fromkeys(("BOOK", "CHAP"), "Book"),
    "THES": "Thesis",
}
# Ovid MEDLINE joins types with commas, and some types hold commas of their own.
_TYPE_SEPARATOR = re.compile(
    r", (?!Phase|Non-|N\.I\.H|U\.S\.|Extramural|Intramural|P\.H\.S|Veterinary)"
)
_URL_SEPARATOR = re.compile(r";\s*(?=https?://)")
# Scopus and Embase keep the PMID in a custom field, where EndNote keeps a PMCID or a maker.
_PMID_TAGS = {"scopus": "C2", "embase": "C5"}
_NO_END = "it has no ER line, and may be cut short"


def read_citations(path: Path) -> Iterator[Citation]:
    """Yield the records. ER ends one, and so does the TY of the next."""
    record: Values = []
    record_line, is_adjacent = 1, False
    for line, chunk in split_text(path, _START):
        values = parse_tags(chunk, _TAG)
        if not _precedes_own_type(record, values, is_adjacent):
            yield from _convert_if_record(record, record_line, _NO_END)
            record, record_line = [], line
        for tag, value in values:
            if tag == "ER":
                yield from _convert_if_record(record, record_line, "")
                record = []
            else:
                record.append((tag, value))
        is_adjacent = bool(record) and _TAG.match("\n" + _get_last_line(chunk)) is not None
        if record and len(record) < len(values):
            end = chunk.rfind(record[0][0] + " ", 0, chunk.rfind(record[0][1]) + 1)
            record_line = line + chunk.count("\n", 0, max(end, 0))
    yield from _convert_if_record(record, record_line, _NO_END)


def _get_last_line(chunk: str) -> str:
    return chunk.removesuffix("\n").rpartition("\n")[2]


def _precedes_own_type(pending: Values, following: Values, is_adjacent: bool) -> bool:
    """Test whether tags that no ER has closed belong to the record whose TY comes next.

    Some programs sort tags, so that TY is in mid-record. Ovid writes stray tags after ER.

    Args:
        pending: The tags before the TY line.
        following: The tags from the TY line on.
        is_adjacent: Whether the line above the TY line has a tag.
    """
    if not pending or "TY" in (tags := [tag for tag, _ in pending]):
        return False
    if "TI" not in tags and "T1" not in tags:
        return is_adjacent
    for tag, _ in following:
        if tag in ("ER", "TI", "T1"):
            return tag == "ER"
    return True


def _convert_if_record(values: Values, line: int, problem: str) -> Iterator[Citation]:
    """Yield a citation if `values` hold a TY or a title, and are not just stray tags."""
    tags = [tag for tag, _ in values]
    if "TY" in tags or "TI" in tags or "T1" in tags:
        citation = _convert_record(Fields(values))
        # A title may be repeated in translation, but a year is not.
        title_count = tags.count("TI") or tags.count("T1")
        if title_count > 1 and (problem or max(tags.count("PY"), tags.count("Y1")) > 1):
            problem = describe_repeated_titles(title_count)
        citation.line, citation.problem = line, problem
        yield citation


def _convert_record(fields: Fields) -> Citation:
    database = " ".join(fields.get_all("DB", "DP"))
    is_ovid = "ovid" in f"{database} {fields.get_first('L2')}".lower()
    reference_type = fields.get_first("TY").upper()
    types = [part for value in fields.get_all("PT") for part in _TYPE_SEPARATOR.split(value)]
    types += [*fields.get_lines("M3"), _PUBLICATION_TYPES.get(reference_type, "")]
    # Web of Science lists group authors under A1, and Ovid MEDLINE under A2.
    groups = parse_authors(fields.get_all("A1"))[1] if fields.get_first("AU") else []
    groups += fields.get_all("A2") if is_ovid and "medline" in database.lower() else []
    pmid_tags = [tag for name, tag in _PMID_TAGS.items() if name in database.lower()]
    # BT is the title of a whole book, and the book's title in the record of a chapter.
    book_tags = ["BT"] if fields.get_first("TI", "T1", "CT") and reference_type != "BOOK" else []
    return Citation(
        title=fields.get_first("TI", "T1", "CT", "TT", "BT", "ST"),
        abstract=" ".join(dict.fromkeys(fields.get_preferred("AB", "N2"))),
        journal=fields.get_first("JF", "JO", "T2", "JA", "J2", "J1", *book_tags),
        date=" ".join(fields.get_all("PY", "Y1", "DA")),
        volume=fields.get_first("VL"),
        issue=fields.get_first("IS"),
        pages=fields.get_page_range(("SP", "C7"), ("EP",)),
        pmid=fields.get_first("PM", *pmid_tags),
        doi=" ".join(fields.get_all("DO", "DI", "L3", "M3")),
        database=database,
        accession=fields.get_first("AN", "ID" if is_ovid else "U2"),
        reference_type=reference_type,
        notes="\n".join(fields.get_all("N1")),
        authors=split_author_lines(fields.get_preferred("AU", "A1")),
        group_authors=groups,
        affiliations=fields.get_lines("AD") + list(map(_remove_author, fields.get_all("M2"))),
        grants=find_grants(fields.get_all("FU")),
        keywords=fields.get_lines("KW"),
        publication_types=types + ["Meeting abstract"] * len(fields.get_all("MA")[:1]),
        links=[
            link
            for line in fields.get_lines("UR", "L2", "LK", "C3")
            for link in _URL_SEPARATOR.split(line)
        ],
        relations=fields.get_all("T3"),
    )


def _remove_author(affiliation: str) -> str:
    """Parse Ovid's `Surname, Given. Affiliation`. Others use the tag for a page or a note."""
    match = re.match(r"[^,.]{1,60}, [^.]{1,60}\. (.+)", affiliation, re.DOTALL)
    return match[1] if match else ""


FORMAT = ExportFormat(
    "RIS",
    rf"{LINE_START}(?:(?:TY|ty)\s{{0,3}}{_DASH}\s|(?:TI|T1)  - (?=(?s:.*)\nER  -))",
    read_citations,
    b"TY  - ",
)
