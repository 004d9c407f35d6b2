"""Normalizing the fields that deduplication compares."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

# Databases spell these differently: β or beta, ø or o.
_SPELLINGS = {
    **{"\u03b1": "alpha", "β": "beta", "\u03b3": "gamma", "δ": "delta", "κ": "kappa"},
    **{"μ": "mu", "ω": "omega", "ø": "o", "ł": "l", "đ": "d", "æ": "ae", "\u0131": "i"},
}
_TRANSLITERATION = str.maketrans(_SPELLINGS | dict.fromkeys(map(chr, range(0x300, 0x370))))
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = bytes(
    ord(chr(code).lower()) if bytes([code]).isalnum() else 32 for code in range(256)
)
MINOR_WORDS = frozenset(("the", "of", "and", "in", "for", "on", "de", "la", "et", "fur", "und"))

# What databases add to a title: a status, an erratum, a language, a type, a reference count.
_TITLE_NOTES = re.compile(
    r"^\W*(?:retracted(?: article)?|withdrawn):"
    r"|[(\[](?:retracted article|withdrawn publication|(?:published )?erratum appears|corrected\])"
    r".*|\bLA: \w+\W*$|\((?:structured|provisional) abstract\)\W*$"
    r"|(?:(?<=.{12})\[[^\[\]]{0,40}\][^\w\[]*)+$|<[a-z/]{1,6}>",
    re.IGNORECASE,
)
_NOTE_MARKER = re.compile(r"[\[<=]|\([RrWwSsPpEe]|[DdNnEeA]:")
_SECOND_TITLE = re.compile(r"(.{20,}?)\W*(?:\[|<ORIGINAL>| = )(.{20,})")
_JOURNAL_NOTES = re.compile(r"\(.*|: .*| [=/] .*|[.,] conference\b.*|\[.*", re.IGNORECASE)
_JOURNAL_FILLERS = MINOR_WORDS | {"proceedings", "annual", "a", "an"}
_ORDINAL = re.compile(
    r"\d+(?:st|nd|rd|th)?|first|second|third|(?:four|fif|six|seven|eigh|nin|ten)(?:teen)?th"
)
_NUMBER = re.compile(r"[1-9]\d{0,11}")
_SUPPLEMENT = re.compile(r"sup\w*[\s._]*\w{0,2}\b|\bs\d+|\b(?:pt|part)\.? ?\w+", re.IGNORECASE)
_PAGE_RANGE = re.compile(
    r"[^\d-]*(\d{1,12})[a-z]?(?:\.e\d+)?(?:\s*-+\s*[^\d\s]{0,4}(\d{1,12}))?", re.I
)
# A spreadsheet turns the range 3-12 into a date, in the language of its user.
_DATE = re.compile(
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mär|mrz|mai|okt|dez|janv|févr|mars|avr"
    r"|juin|juil|août|sept|déc|ene|abr|ago|dic|gen|mag|giu|lug|set|ott|fev|out|mrt|mei|maj)\b"
    r"|\d+[/-]\d+[/-]\d|^\d\d?\.\d\d?\.(?:19|20)\d\d\b|\d[月월]",
    re.IGNORECASE,
)
# Windows-1252 leaves five bytes undefined, and programs show them as control characters.
_BYTES_BY_CHARACTER = {
    bytes([code]).decode("cp1252", "ignore") or chr(code): code for code in range(0x80, 0xF0)
}
_CONTINUATION = f"[{''.join(c for c, code in _BYTES_BY_CHARACTER.items() if code < 0xC0)}]"
_MISDECODED = re.compile(f"[Â-Ñ]{_CONTINUATION}|[á-ï]{_CONTINUATION}{{2}}")
_PAGE_COUNT = re.compile(r"\d+ ?(?:p|pp|pages)\.?", re.IGNORECASE)
_INITIALS = re.compile(r"\b[A-Z]{1,3}\b")
_NAME_PARTICLES = frozenset({"de", "van", "der", "den", "von", "la", "le", "da", "di", "al", "el"})


class Name(NamedTuple):
    """An author's name. Databases swap surnames and given names, so `words` has both."""

    surname: str
    initial: str
    surname_words: frozenset[str]
    words: frozenset[str]


class Pages(NamedTuple):
    """A page range. 0 stands for unknown."""

    first: int = 0
    last: int = 0

    @property
    def length(self) -> int:
        return self.last - self.first + 1 if self.last else 0


def split_words(text: str | None) -> list[str]:
    """Return the words of `text` without case, accents or punctuation."""
    text = text or ""
    if text.isascii():  # several times as fast as the pattern
        return text.encode().translate(_ASCII_WORDS).decode().split()
    text = unicodedata.normalize("NFKD", text).casefold().translate(_TRANSLITERATION)
    return _WORD.findall(text.lower())


def repair_encoding(text: str) -> str:
    """Restore UTF-8 that was decoded as Windows-1252, as Excel does to a CSV file without a BOM."""
    return text if text.isascii() else _MISDECODED.sub(_decode_match, text)


def _decode_match(match: re.Match[str]) -> str:
    return bytes(map(_BYTES_BY_CHARACTER.__getitem__, match[0])).decode(errors="replace")


def normalize_titles(title: str) -> tuple[str, ...]:
    """Return `title` without databases' notes, and each language of a title that has two."""
    versions = [title := title[:1000]]
    if _NOTE_MARKER.search(title):  # the full patterns are slow
        title = _TITLE_NOTES.sub("", title)
        versions = [title, *(match.groups() if (match := _SECOND_TITLE.match(title)) else ())]
    return tuple(" ".join(split_words(version)) for version in versions)


@lru_cache(maxsize=50_000)
def normalize_journal(journal: str) -> tuple[str, ...]:
    """Return the words that identify a journal or meeting, without subtitle, year or ordinal."""
    words = split_words(_JOURNAL_NOTES.sub("", journal[:300]))
    return tuple(w for w in words if w not in _JOURNAL_FILLERS and not _ORDINAL.fullmatch(w))


@lru_cache(maxsize=50_000)
def parse_name(name: str) -> Name:
    surname, _, given_names = name[:200].partition(",")
    surname_words = split_words(surname)
    significant, given = (
        frozenset(word for word in words if len(word) > 1 and word not in _NAME_PARTICLES)
        for words in (surname_words, split_words(_INITIALS.sub("", given_names)))
    )
    return Name("".join(surname_words), given_names.strip()[:1], significant, significant | given)


def parse_volume(volume: str, year: int | None) -> int:
    """Return the volume number, or 0 if `volume` is a year or the end of `(Suppl 1)`."""
    if volume.endswith(")") and "(" not in volume:
        return 0
    number = _parse_number(volume)
    return 0 if year and abs(number - year) <= 1 else number


def parse_issue(issue: str, has_pages: bool) -> int:
    """Return the issue number, or 0. Without pages, Embase puts the article number there."""
    number = _parse_number(issue)
    return number if has_pages or number < 100 else 0


def _parse_number(text: str) -> int:
    """Return the first number in a volume or an issue that is not a supplement's, or 0."""
    if not text.isdecimal():
        text = "" if _DATE.search(text) else _SUPPLEMENT.sub("", text)
    return int(match[0]) if (match := _NUMBER.search(text)) else 0


def parse_pages(pages: str) -> Pages:
    """Parse `101-9` or `S101-S109`. A page count, or a spreadsheet's date, is unknown."""
    match = _PAGE_RANGE.match(pages)
    if not match or _DATE.search(pages) or _PAGE_COUNT.fullmatch(pages):
        return Pages()
    first, last = match[1], match[2] or ""
    last_page = int(first[: -len(last)] + last) if last else 0
    return Pages(int(first), last_page if last_page >= int(first) else 0)
