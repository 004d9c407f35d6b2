"""Parsing DOIs and PMIDs from the forms in which databases write them."""

import re
from bisect import bisect
from urllib.parse import unquote

from evimart.trials.reading.citation import Citation

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"]{1,300}")
_DOI_URL = re.compile(r"doi\.org/(10\.[^\s?]+)")
# What follows a DOI in a publisher's URL, or in a list of DOIs.
_DOI_SUFFIX = re.compile(
    r"[/.](?:full(?:text)?|abstract|e?pdf|html)$|[?#&][a-z].*|[;,|]10\.\d{4}.*"
)
_PLACEHOLDER_DOI = re.compile(r"10\.0+/.*|.*/(?:[0.]+|xxx[x.]*|n/?a|none|null|tb[ad])")
_PMID = re.compile(
    r"(?:PMID:? ?|MEDLINE:|PUBMED |https?://\S*pubmed\S*/)?"
    r"0*([1-9]\d{0,7})(?:\.0|/)?",
    re.ASCII | re.IGNORECASE,
)
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d)[,.'\s](?=\d{3}\b)")
_PMID_LINK = re.compile(
    r"(?:pubmed\.ncbi\.nlm\.nih\.gov/|/pubmed/|pmid[:/]|\bPUBMED |^PMID: ?|PMID: NLM)"
    r"([1-9]\d{0,7})\b",
    re.ASCII | re.MULTILINE,
)
# Without a sign or decimals, `5e12` is ScienceDirect's page range.
SCIENTIFIC_NOTATION = re.compile(r"(\d)(?:[.,](\d+)[Ee]\+?|[Ee]\+)(\d\d?)")
# PubMed numbers its records as they arrive: the PMID reached at the start of every fifth year.
_PMID_BY_YEAR = {2000: 10.6e6, 2005: 15.6e6, 2010: 20e6, 2015: 25.5e6, 2020: 31.9e6, 2025: 39.7e6}


def expand_scientific_notation(text: str) -> str | None:
    """Return the integer that a spreadsheet wrote as `text`, or None if it has lost any digit."""
    if not (match := SCIENTIFIC_NOTATION.fullmatch(text)):
        return None
    digits, digit_count = match[1] + (match[2] or ""), int(match[3]) + 1
    return digits[:digit_count] if len(digits) >= digit_count else None


def find_doi(text: str) -> str | None:
    """Return the first DOI in `text`, in lower case and without trailing punctuation."""
    match = _DOI.search(unquote(text) if "%" in text else text)
    if not match:
        return None
    doi = re.sub("[\u2010-\u2015]", "-", match[0].lower()).rstrip(".,;")
    while doi[-1] in ")]" and doi.count(")") + doi.count("]") > doi.count("(") + doi.count("["):
        doi = doi[:-1].rstrip(".,;")
    # Such a DOI identifies CENTRAL's record of an article, not the article.
    return None if doi.startswith("10.1002/central/") else doi


def trim_doi(doi: str | None) -> str | None:
    """Return `doi` without the rest of a publisher's URL, or None if it is a placeholder.

    A record keeps the untrimmed value, since its stored identifiers are derived from it.
    """
    return None if not doi or _PLACEHOLDER_DOI.fullmatch(doi) else _DOI_SUFFIX.sub("", doi)


def is_placeholder_pmid(pmid: str) -> bool:
    """Test for a run of nines, or for the zeros that rounding to `3.31E+07` leaves."""
    return pmid.endswith("00000") or pmid in ("9999999", "99999999")


def find_linked_doi(links: str) -> str | None:
    """Return the DOI of the first doi.org URL in `links`."""
    return find_doi(match[1]) if (match := _DOI_URL.search(links)) else None


def find_doi_identifiers(text: str) -> list[str]:
    """Return every DOI in `text` as a `doi:` identifier."""
    return [f"doi:{doi}" for doi in map(find_doi, _DOI.findall(text)) if doi]


def find_pmid(citation: Citation, year: int | None) -> str | None:
    """Return the PMID from the PMID field, the accession number, the links or the notes.

    Args:
        citation: The record.
        year: Its publication year, which decides whether a bare accession number is a PMID.
    """
    # Ovid adds a URL in brackets, and a spreadsheet may add thousands separators.
    field = _THOUSANDS_SEPARATOR.sub("", citation.pmid.partition("[")[0].strip())
    if match := _PMID.fullmatch(field):
        return match[1]
    accession, database = citation.accession.strip(), citation.database.lower()
    if (match := _PMID.fullmatch(accession)) and "embase" not in database:
        if re.search("medline|pubmed|nlm|pmid", database + accession.lower()):
            return match[1]
        if not database and _is_plausible_pmid(int(match[1]), year):
            return match[1]
    linked = set(_PMID_LINK.findall("\n".join(citation.links)))
    linked = linked or set(_PMID_LINK.findall(citation.notes))
    return linked.pop() if len(linked) == 1 else None


def _is_plausible_pmid(number: int, year: int | None) -> bool:
    """Test whether PubMed issued `number` within three years of `year`. Embase's are far higher."""
    if year is None or year < min(_PMID_BY_YEAR):
        return False
    years, numbers = list(_PMID_BY_YEAR), list(_PMID_BY_YEAR.values())
    index = min(bisect(years, year), len(years) - 1)
    annual_count = (numbers[index] - numbers[index - 1]) / 5
    expected = numbers[index] + (year + 0.5 - years[index]) * annual_count
    return abs(expected - number) < 3 * annual_count
