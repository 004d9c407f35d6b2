"""MEDLINE text, which PubMed saves as .nbib or .txt."""

import re
from collections.abc import Iterator
from pathlib import Path

from evimart.trials.names import convert_medline_name
from evimart.trials.reading.citation import LINE_START, Citation, ExportFormat
from evimart.trials.reading.fields import Fields, parse_tags
from evimart.trials.reading.splitting import split_text

_START = re.compile(r"\nPMID ?-")
_TAG = re.compile(r"\n([A-Z]{2,4}) {0,2}-(?= |\n|\d|$)")
_RELATIONS = {
    **{"EFR": "Erratum for", "EIN": "Erratum in", "ROF": "Retraction of", "RIN": "Retraction in"},
    **{"ECF": "Expression of concern for", "ECI": "Expression of concern in"},
    **{"UOF": "Update of", "UIN": "Update in", "RPF": "Republished from", "RPI": "Republished in"},
    **{"CRF": "Corrected and republished from", "CRI": "Corrected and republished in"},
    **{"RRF": "Retracted and republished from", "RRI": "Retracted and republished in"},
}


def read_citations(path: Path) -> Iterator[Citation]:
    for line, chunk in split_text(path, _START):
        records = [chunk]
        # A second title shows a record that has lost its PMID line, or the line break before it.
        if chunk.count("\nTI  -") > 1:
            records = re.split(r"(?<=\n)(?=\n[A-Z]{2,4} *-)|(?=PMID- \d+\n)", chunk)
        for record in records:
            if values := parse_tags(record, _TAG):
                citation = _convert_record(values)
                citation.line = line + len(record) - len(record.lstrip("\n"))
                yield citation
            line += record.count("\n")


def _convert_record(values: list[tuple[str, str]]) -> Citation:
    fields = Fields(values)
    identifiers = [" ".join(value.split()) for value in fields.get_all("LID", "AID")]
    dois = (value.removesuffix("[doi]") for value in identifiers if value.endswith("[doi]"))
    short_names = fields.get_all("AU")
    return Citation(
        database="PubMed",
        pmid=fields.get_first("PMID"),
        doi=next(dois, "").replace(" ", ""),
        title=fields.get_first("TI", "BTI", "TT"),
        abstract=" ".join(fields.get_preferred("AB", "OAB")),
        journal=fields.get_first("JT", "TA", "BTI"),
        date=fields.get_first("DP"),
        volume=fields.get_first("VI"),
        issue=fields.get_first("IP"),
        pages=fields.get_first("PG"),
        reference_type=fields.get_first("BTI") and ("CHAP" if fields.get_first("TI") else "BOOK"),
        authors=fields.get_all("FAU") or list(map(convert_medline_name, short_names)),
        group_authors=fields.get_all("CN"),
        affiliations=fields.get_all("AD"),
        grants=[_parse_grant(value) for value in fields.get_all("GR")],
        substances=[value.partition("(")[2].removesuffix(")") for value in fields.get_all("RN")],
        mesh=[value.partition("/")[0].lstrip("*") for value in fields.get_all("MH")],
        keywords=fields.get_all("OT"),
        publication_types=fields.get_all("PT"),
        # The slash follows the data bank's name, unless it is part of the number, as in CTRI's.
        registrations=[f"{value.replace('/', ' ', 1)} {value}" for value in fields.get_all("SI")],
        relations=[f"{_RELATIONS[tag]}: {value}" for tag, value in values if tag in _RELATIONS],
        problem="" if fields.get_first("PMID") else "it has no PMID line",
    )


def _parse_grant(value: str) -> str:
    """Return the number in number/[code/]agency/country. It may hold slashes, or be absent."""
    parts = " ".join(value.split()).split("/")
    parts = parts[:-2] if len(parts) > 2 else parts[:1]
    if len(parts) > 1 and re.fullmatch(r"[A-Z]{2}|[A-Z]+_", parts[-1]):
        parts.pop()
    number = "/".join(parts)
    return number if re.search(r"\d", number) else ""


FORMAT = ExportFormat("MEDLINE", rf"{LINE_START}PMID ?- ?\d", read_citations, b"PMID- ")
