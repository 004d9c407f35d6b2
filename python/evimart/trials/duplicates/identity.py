"""The identifiers of records and articles. decisions.csv stores them, so they must not change."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from evimart.trials.duplicates.normalization import MINOR_WORDS, split_words

_SCHEMES = ("id", "pmid", "doi", "registry", "citation", "record")  # the most stable first
_KEY_FIELDS = ("given_id", "title", "authors", "journal", "year", "volume", "issue", "pages")
_TITLE_NOTES = re.compile(
    r"^\W*(?:retracted(?: article)?|withdrawn):|\((?:retracted article|withdrawn publication).*"
    r"|(?<=.{30})\[[^\[\]]*\]\W*$",
    re.IGNORECASE,
)
_NOTE_MARKER = re.compile(r"\[|\([RrWw]|[DdNnEe]:")
_JOURNAL_NOTES = re.compile(r"\(.*| [:=] .*|\W conference\b.*|\[.*", re.IGNORECASE)
_NUMBER = re.compile(r"[1-9]\d*")
# Format version 1 did not read these fields from some vendors' tables, and hashed them as empty.
_FIELDS_ONCE_UNREAD: tuple[dict[str, Any], ...] = (
    {"journal": None},
    {"journal": None, "year": None},
    {"authors": []},
)


def list_identifiers(record: dict[str, Any], format_name: str) -> tuple[str, ...]:
    """Return what a later export of `record` would share with it. The last is its record key."""
    is_entry = record["kind"] == "registry_entry"
    variants = _FIELDS_ONCE_UNREAD if format_name == "Table" and not record["doi"] else ()
    values = [record[field] for field in (*_KEY_FIELDS, "pmid", "doi", "accession")]
    return (
        *([f"id:{record['given_id']}"] if record["given_id"] else []),
        *([f"pmid:{record['pmid']}"] if record["pmid"] else []),
        *([f"doi:{record['doi']}"] if record["doi"] else []),
        *([f"registry:{record['registrations'][0]['number']}"] if is_entry else []),
        *(f"citation:{_hash_citation(record | change)}" for change in ({}, *variants)),
        f"record:{_hash_text('|'.join(map(str, values)) + (record['abstract'] or '')[:200])}",
    )


def select_article_identifiers(articles: Sequence[Iterable[str]]) -> list[list[str]]:
    """Return each article's identifiers that no other article has. The first is its id.

    Args:
        articles: For each article, the identifiers of its records in order of preference.
    """
    ranked = [
        sorted(dict.fromkeys(names), key=lambda name: _SCHEMES.index(name.partition(":")[0]))
        for names in articles
    ]
    article_counts = Counter(name for names in ranked for name in names)
    copy_counts: Counter[str] = Counter()
    identifiers = []
    for names in ranked:
        copy_counts[names[-1]] += 1
        unique = [name for name in names if article_counts[name] == 1]
        identifiers.append(unique or [f"{names[-1]}-{copy_counts[names[-1]]}"])
    return identifiers


def select_preferred_identifiers(identifiers: Sequence[str]) -> list[str]:
    """Return those of an article's `identifiers` that name the record that gave it its fields.

    They tell that record from others with its PMID or DOI, should the article have been divided.
    """
    matches = (
        next((name for name in identifiers if name.startswith(scheme)), None)
        for scheme in ("record:", "citation:")
    )
    return list(filter(None, matches))


def _hash_citation(record: dict[str, Any]) -> str:
    title = (record["title"] or "")[:1000]
    if _NOTE_MARKER.search(title):  # the full pattern is slow
        title = _TITLE_NOTES.sub("", title)
    title = "".join(split_words(title))
    parts = (
        title,
        "".join(split_words(record["authors"][0].partition(",")[0])) if record["authors"] else "",
        str(record["year"]),
        *("".join(_NUMBER.findall(record[field] or "")[:1]) for field in ("volume", "pages")),
        _abbreviate_journal(record["journal"] or "", record["kind"] == "registry_entry"),
        "" if title else "".join(split_words((record["abstract"] or "")[:200])),
    )
    return _hash_text("|".join(parts))


@lru_cache(maxsize=50_000)
def _abbreviate_journal(journal: str, is_entry: bool) -> str:
    journal = journal[:300] if is_entry else _JOURNAL_NOTES.sub("", journal[:300])
    return "".join(word[0] for word in split_words(journal) if word not in MINOR_WORDS)


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:14]
