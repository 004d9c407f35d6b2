"""Normalizing a citation into a record, in the same way for every source."""

import re
import unicodedata
from html import unescape
from typing import Any

import pyarrow as pa

from evimart.trials import kinds, registry
from evimart.trials.cited_trials import find_cited_numbers
from evimart.trials.identifiers import (
    find_doi,
    find_doi_identifiers,
    find_linked_doi,
    find_pmid,
    trim_doi,
)
from evimart.trials.names import parse_authors
from evimart.trials.reading.citation import Citation
from evimart.trials.reference_types import get_reference_type
from evimart.trials.screening.labels import Label, parse_record_label

_TEXTS = pa.list_(pa.string())
_REGISTRATION = pa.struct([(name, pa.string()) for name in ("registry", "number", "url")])
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("topic", "label", "given_id", "title", "abstract"), pa.string()),
        **dict.fromkeys(("journal", "volume", "issue", "pages", "pmid", "doi"), pa.string()),
        **dict.fromkeys(("accession", "url", "kind", "source_type"), pa.string()),
        **dict.fromkeys(("acronym", "reference_type"), pa.string()),
        "year": pa.int32(),
        **dict.fromkeys(("authors", "group_authors", "affiliations", "emails", "grants"), _TEXTS),
        **dict.fromkeys(("substances", "mesh", "keywords", "publication_types"), _TEXTS),
        **dict.fromkeys(("corrects", "corrected_by", "version_ids"), _TEXTS),
        **dict.fromkeys(("is_retracted", "mentions_pooling"), pa.bool_()),
        "registrations": pa.list_(_REGISTRATION),
        "screening": pa.struct([(name, pa.string()) for name in Label._fields]),
    }
)

_MARKUP = re.compile(r"</?(?:i|em|italic|sup|sub|inf|scp)>|</?(?:ovid|jats|mml):[^<>]{1,80}>", re.I)
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[0-9a-fA-F]{1,5});")
_PLACEHOLDERS = frozenset(
    {"", "n/a", "unknown", "untitled", "no title", "no title available", "not available"}
    | {"no abstract", "no abstract available", "no abstract is available", "abstract unavailable"}
    | {"abstract not available", "no pagination", "no-specified"}
    | {"nan", "#n/a", "#name", "#value!", "#div/0!", "#ref!", "#num!"}  # from spreadsheets
)
_RANGE_SEPARATOR = re.compile(" ?[\u2010-\u2015-]+ ?")
_YEAR = re.compile(r"(?<!\d)(?:1[89]|20)\d\d(?=\d{4}\b|\D|$)", re.ASCII)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}")
_RELATION = re.compile(
    r"(Erratum|Retraction|Expression of concern|Comment|Update|[Rr]epublished) (in|for|of|on|from):"
)
_REGISTRY_SOURCE = re.compile(
    r"clinicaltrials\.gov|trialsearch|trial registry record|\bictrp\b|\bctgov\b", re.IGNORECASE
)
_DATABASE_SOURCE = re.compile(r"\bCN-\d|cochrane|embase|ovid|scopus|ebsco", re.IGNORECASE)


def normalize_citation(citation: Citation) -> dict[str, Any] | None:
    """Return a row of `SCHEMA`, or None if `citation` has nothing that identifies an article."""
    title, abstract, journal, volume, issue, pages = map(
        _clean_text,
        (
            *(citation.title, citation.abstract, citation.journal),
            *(citation.volume, citation.issue, citation.pages),
        ),
    )
    authors, groups = parse_authors(citation.authors)
    links = "\n".join(citation.links)
    year = int(match[0]) if (match := _YEAR.search(citation.date)) else None
    pmid, doi = find_pmid(citation, year), find_doi(citation.doi) or find_linked_doi(links)
    if not (title or abstract or pmid or doi or authors or citation.given_id):
        return None

    types = ";".join(citation.publication_types).split(";")
    types = _clean_texts([name for name in types if "10." not in name])  # M3 can hold a DOI
    relations = " ".join([*citation.relations, citation.notes])
    if numbers := [] if pmid else _find_entry_numbers(citation, links):
        kind = "registry_entry"
    else:
        numbering, bare_doi = f"{volume} {issue}", trim_doi(doi) or ""
        kind = kinds.classify_record(title, journal, numbering, pages, bare_doi, types, relations)
        numbers = registry.find_numbers(" | ".join([*citation.registrations, title, abstract]))
        numbers = numbers or registry.find_numbers(" | ".join(citation.keywords))
        if numbers and kind != "review":
            cited_numbers = find_cited_numbers(title, abstract)
            numbers = [number for number in numbers if number not in cited_numbers]
    affiliations = _clean_texts(citation.affiliations)
    corrects, corrected_by, version_ids = _parse_relations(relations)
    if kind in kinds.NOTICES:
        corrects += find_doi_identifiers(f"{title} {abstract}")
    return {
        "topic": citation.topic,
        "label": citation.label.strip() or None,
        "given_id": citation.given_id or None,
        "title": title or None,
        "abstract": abstract or None,
        "journal": journal or None,
        "volume": volume or None,
        "issue": issue or None,
        "pages": _RANGE_SEPARATOR.sub("-", pages[:200]) or None,
        "pmid": pmid,
        "doi": doi,
        "accession": _clean_text(citation.accession) or None,
        "url": next(filter(_is_url, map(str.strip, citation.links)), None),
        "kind": kind,
        "source_type": "register" if _is_from_register(citation, kind, links) else "database",
        "acronym": _clean_text(citation.acronym) or None,
        "reference_type": get_reference_type(citation.reference_type, types),
        "year": year,
        "authors": authors,
        "group_authors": _clean_texts([*citation.group_authors, *groups]),
        "affiliations": affiliations,
        "emails": _find_emails([*affiliations, citation.notes]),
        "grants": _clean_texts(citation.grants),
        "substances": _clean_texts(citation.substances),
        "mesh": _clean_texts(citation.mesh),
        "keywords": _clean_texts(citation.keywords),
        "publication_types": types,
        "corrects": corrects,
        "corrected_by": corrected_by,
        "version_ids": version_ids,
        "is_retracted": kind != "retraction" and kinds.is_retracted(title, types, relations),
        "mentions_pooling": len(numbers) > 1 and kinds.mentions_pooling(f"{title} {abstract}"),
        "registrations": list(map(_build_registration, numbers)),
        "screening": parse_record_label(citation.notes, citation.screening_label),
    }


def _clean_text(text: str) -> str:
    """Compose accents, and drop markup and line breaks. A placeholder becomes ""."""
    if "&" in text:
        text = _ENTITY.sub(lambda entity: unescape(entity[0]), text)
    text = unicodedata.normalize("NFC", text)
    if "<" in text:
        text = _MARKUP.sub("", _LINE_BREAK.sub(" ", text))
    if "  " in text or not text.isprintable():
        text = " ".join(text.replace("\0", " ").split())
    is_placeholder = len(text) < 40 and text.strip(" []().?-").lower() in _PLACEHOLDERS
    return "" if is_placeholder else text.strip()


def _clean_texts(texts: list[str]) -> list[str]:
    return texts and list(dict.fromkeys(filter(None, map(_clean_text, dict.fromkeys(texts)))))


def _is_url(link: str) -> bool:
    return link.startswith(("https://", "http://"))


def _find_emails(texts: list[str]) -> list[str]:
    words = (word for text in texts if "@" in text for word in text.split() if "@" in word)
    return list(dict.fromkeys(_EMAIL.findall(" ".join(words).lower())))


def _find_entry_numbers(citation: Citation, links: str) -> list[str]:
    """Return a registry entry's own number and then its secondary ids, or [] for other records.

    Other numbers in an entry's text are those of parent and sister trials.
    """
    fields = [citation.accession, citation.journal, *citation.authors[:1]]
    source = " | ".join([citation.journal, citation.database, *citation.publication_types])
    if _REGISTRY_SOURCE.search(source):
        fields += [links, *citation.registrations, citation.volume, citation.title]
    elif not citation.journal:
        fields.append(links)
    if not (numbers := registry.find_numbers(" | ".join(fields))[:1]):
        return []
    secondary_ids = re.sub(r"\s*[;|]\s*", " | ", ";".join(citation.secondary_ids))
    return list(dict.fromkeys(numbers + registry.find_numbers(secondary_ids)))


def _is_from_register(citation: Citation, kind: str, links: str) -> bool:
    """Test for a register's own export. Databases such as CENTRAL also hold registry entries."""
    source = f"{citation.accession} {citation.database} {links}"
    return kind == "registry_entry" and not _DATABASE_SOURCE.search(source)


def _build_registration(number: str) -> dict[str, str]:
    source = registry.get_registry(number)
    return {"registry": source.name, "number": number, "url": source.url_template.format(number)}


def _parse_relations(relations: str) -> tuple[list[str], list[str], list[str]]:
    """Return the identifiers of what a record corrects, of its notices, and of its versions."""
    corrects: list[str] = []
    corrected_by: list[str] = []
    versions: list[str] = []
    parts = _RELATION.split(" ".join(relations.split()))
    for relation, direction, source in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        pmids = [f"pmid:{pmid}" for pmid in re.findall(r"PMID: ?(\d+)", source)]
        if relation in ("Erratum", "Retraction", "Expression of concern"):
            identifiers = corrected_by if direction == "in" else corrects
            identifiers += pmids + find_doi_identifiers(source)
        elif relation != "Comment":  # later text in a note may cite other articles
            versions += pmids[:1] + find_doi_identifiers(source)[:1]
    return corrects, corrected_by, versions
