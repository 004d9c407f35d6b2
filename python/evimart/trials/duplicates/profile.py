"""A record in the form in which it is compared with others."""

import re
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from evimart.trials.duplicates import normalization
from evimart.trials.duplicates.normalization import Pages, repair_encoding
from evimart.trials.identifiers import is_placeholder_pmid, trim_doi

COLUMNS = (
    *("record_id", "topic", "given_id", "format", "pmid", "doi", "accession", "title", "authors"),
    *("journal", "year", "volume", "issue", "pages", "kind", "registrations", "abstract"),
    *("record_identifiers", "file", "screening"),
)
MAX_AUTHORS = 6
MAX_ABSTRACT_CHARACTERS = 600
_TRANSLATED_TITLE = re.compile(r"^\[|\[(?:in )?\w+(?:ese|ish|ian|an|ch|ic)\]\W*$|\bLA: \w+$")
_SUPPLEMENT = re.compile("sup|abstract", re.IGNORECASE)
_COUNTRY = re.compile(r"\d{6}-\d\d[-/]([A-Z]{2})\b")


@dataclass(slots=True)
class Profile:
    """The normalized fields of a record. An unknown value is empty, 0 or None."""

    record_id: int
    topic: str
    given_id: str | None
    pmid: str | None
    doi: str | None
    titles: tuple[str, ...]  # lower-case words with spaces between them; see `normalize_titles`
    letters: str  # the title without spaces
    authors: list[str]
    journal: tuple[str, ...]
    year: int | None
    volume: int
    issue: int
    pages: Pages
    is_supplement: bool
    kind: str
    numbers: frozenset[str]  # for a registry entry, only its own
    country: str  # the EU register has an entry for each country of a trial
    abstract: str  # its start
    is_translated: bool
    is_from_screening: bool  # its file has screening decisions
    identifiers: list[str]
    preference: tuple[Any, ...]  # the record with the least gives an article its fields


def build_profiles(records: pa.Table) -> list[Profile]:
    """Return a profile for each row of `records`, in order of preference."""
    screening_files = set(records["file"].filter(records["screening"].is_valid()).to_pylist())
    profiles = [
        _build_profile(record, record["file"] in screening_files)
        for batch in records.select(COLUMNS).to_batches(5_000)
        for record in batch.to_pylist()
    ]
    return sorted(profiles, key=lambda profile: profile.preference)


def _build_profile(record: dict[str, Any], is_from_screening: bool) -> Profile:
    title, journal, volume, issue, pages = (
        repair_encoding(record[field] or "")
        for field in ("title", "journal", "volume", "issue", "pages")
    )
    abstract = repair_encoding((record["abstract"] or "")[:MAX_ABSTRACT_CHARACTERS])
    titles = normalization.normalize_titles(title)
    is_entry = record["kind"] == "registry_entry"
    registrations = record["registrations"][: 1 if is_entry else None]
    identifiers = record["record_identifiers"]
    is_from_pubmed = record["format"] in ("PubMed XML", "MEDLINE")
    pmid, doi = record["pmid"], trim_doi(record["doi"])
    if pmid and not is_from_pubmed and is_placeholder_pmid(pmid):
        pmid = None
    return Profile(
        record_id=record["record_id"],
        topic=record["topic"],
        given_id=record["given_id"],
        pmid=pmid,
        doi=doi,
        titles=titles,
        letters=titles[0].replace(" ", ""),
        authors=list(map(repair_encoding, record["authors"][:MAX_AUTHORS])),
        journal=normalization.normalize_journal(journal),
        year=record["year"],
        volume=normalization.parse_volume(volume, record["year"]),
        issue=normalization.parse_issue(issue, has_pages=bool(pages)),
        pages=normalization.parse_pages(pages),
        is_supplement=bool(_SUPPLEMENT.search(f"{volume} {issue}")),
        kind=record["kind"],
        numbers=frozenset(registration["number"] for registration in registrations),
        country="".join(
            _COUNTRY.findall(f"{journal} {record['accession']}")[:1] if is_entry else ()
        ),
        abstract=abstract,
        is_translated=("[" in title or "LA:" in title) and bool(_TRANSLATED_TITLE.search(title)),
        is_from_screening=is_from_screening,
        identifiers=identifiers,
        preference=(
            is_from_screening,
            not is_from_pubmed,
            not pmid,
            not doi or doi != record["doi"],
            not abstract,
            -sum(map(len, record["authors"])),
            title,
            abstract[:200],
            identifiers[-1],
        ),
    )
