"""Normalizing authors' names to one form, whatever the database."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from evimart.trials import registry

_GROUP_WORDS = frozenset(
    {"association", "center", "centre", "collaboration", "collaborative", "collaborators"}
    | {"committee", "consortium", "council", "foundation", "gmbh", "group", "groups", "hospital"}
    | {"inc", "institute", "investigator", "investigators", "ltd", "network", "organisation"}
    | {"organization", "pharmaceutical", "pharmaceuticals", "research", "society", "study"}
    | {"team", "trial", "trialists", "trials", "university"}
)
_SPECIAL_WORDS = _GROUP_WORDS | {"jr", "sr", "et", "anonymous"}
_NORMALIZED_NAME = re.compile(r"[^\W\d]+(?:[-' ][^\W\d]+)*, [^\W\d]+(?:(?:-|\.? )[^\W\d]+)*\.?")
_PLACEHOLDER = re.compile(
    r"\W*(?:et\.? al|anon|anonymous|unknown|no authors?(?: names?)?(?: listed| available)?"
    r"|nct|isrctn|euctr|actrn|chictr|ctri|irct\w*|drks|umin|jprn|pactr|tctr|rbr|ntr|kct)?\W*",
    re.IGNORECASE,
)
_PERSON_WITH_GROUP_WORD = re.compile(r"\w+,? (?:[A-Z][. ]{0,2}){1,3}|(?:Center|Council), .*")
_SUFFIX = re.compile(r"(?:,? |,)(?:Jr|Sr|2nd|3rd|4th)\.?(?=,|$)|,? et\.? al\.?$")
_INITIALS_LAST = re.compile(r"(.+?) ((?:[A-ZÀ-Þ][-. ]{0,2}){1,4})")
_INITIALS_FIRST = re.compile(r"((?:[A-ZÀ-Þ]{1,4}\.[- ]?){1,4}) ?(\w\w.*)")
_PARTICLES = frozenset(
    {"al", "bin", "da", "de", "del", "della", "den", "der", "di", "do", "dos", "du", "el", "la"}
    | {"le", "st", "ten", "ter", "van", "vande", "vander", "von"}
)
_LIST_SEPARATOR = re.compile(r"[;|\n]| and (?=[^,;]{1,40},)")
_MEDLINE_LIST = re.compile(r"[^,]+? [A-ZÀ-Þ][A-ZÀ-Þ.-]{0,7}?(?: Jr| \d\w\w)?(?:,|\.?$|(?<=\.)\w\w)")
# EndNote's tables lose the line breaks between authors: `Hill M. K.Patel R.`
_MEDLINE_SEPARATOR = re.compile(r",|(?<=[A-Z]\.)(?=[^\W\d][\w'])")
_NAME_WITH_INITIALS = re.compile(r"([^,]+, ?(?:[A-ZÀ-Þ][-. ]{0,2}){1,4})(?:, ?|$)")


def parse_authors(authors: Iterable[str]) -> tuple[list[str], list[str]]:
    """Return the people, as `Surname, Given names` where that can be told, and the groups."""
    people: list[str] = []
    groups: list[str] = []
    for author in authors:
        for name, is_group in _parse_field(author):
            (groups if is_group else people).append(name)
    return people, groups


def convert_medline_name(name: str) -> str:
    """Convert `Garcia Lopez MA` to `Garcia Lopez, MA`, for a source that puts initials last."""
    match = _INITIALS_LAST.fullmatch(_SUFFIX.sub("", _compose_accents(name).strip()[:200]))
    if not match or "," in name or _is_group(name):
        return name
    return f"{match[1]}, {match[2]}"


def invert_name(name: str) -> str:
    """Convert `Ann van Xsim` to `van Xsim, Ann`, for a source that puts given names first."""
    words = _SUFFIX.sub("", name[:300]).split()
    if "," in name or len(words) < 2 or _is_group(name):
        return name
    start = len(words) - 1
    while start > 1 and words[start - 1].lower() in _PARTICLES:
        start -= 1
    return f"{' '.join(words[start:])}, {' '.join(words[:start])}"


def split_authors(cell: str) -> list[str]:
    """Split a list of authors.

    The forms are `Hill, M.; Patel, R.`, `Hill, M. and Patel, R.`, `Hill, M., Patel, R.`,
    `Mary Hill|Raj Patel` and PubMed's `Hill MK, Patel RR; Group.`
    """
    parts = list(filter(None, map(str.strip, _LIST_SEPARATOR.split(_compose_accents(cell)))))
    if not parts:
        return []
    if parts[0].count(",") > 2:
        pairs = _NAME_WITH_INITIALS.findall(parts[0][:20_000])
        if 2 * len(pairs) == parts[0].count(",") + 1:
            return pairs + parts[1:]
    if _MEDLINE_LIST.match(parts[0]):
        names = [name for part in parts for name in _MEDLINE_SEPARATOR.split(part.rstrip(". "))]
        return list(map(convert_medline_name, names))
    return parts


def split_author_lines(values: Iterable[str]) -> list[str]:
    """Split values that hold one author per line, but keep a group's wrapped name whole."""
    names = []
    for value in values:
        lines = value.split("\n")
        is_wrapped = len(lines) > 1 and len(lines[0]) > 50 and "," not in lines[-1]
        names += [" ".join(lines)] if is_wrapped else lines
    return names


def _compose_accents(text: str) -> str:
    """Apply NFC, since the patterns take a letter and its accent to be one character."""
    return unicodedata.normalize("NFC", text)


def _is_group(name: str) -> bool:
    return not _GROUP_WORDS.isdisjoint(_split_words(name))


def _split_words(name: str) -> list[str]:
    return name.lower().replace(",", " ").replace(".", " ").replace(")", " ").split()


@lru_cache(maxsize=50_000)  # a team's names recur
def _parse_field(author: str) -> list[tuple[str, bool]]:
    """Return each name in an author field, and whether it is a group's."""
    author = _compose_accents(author)
    if _NORMALIZED_NAME.fullmatch(author) and _SPECIAL_WORDS.isdisjoint(_split_words(author)):
        return [(author, False)]  # as nearly all are, and a large search has a million
    names = []
    for part in author.replace("//", ";").split(";"):
        name = _SUFFIX.sub("", " ".join(part.split())[:300]).strip(" ,")
        # CENTRAL gives a registry entry's number as its author.
        if _PLACEHOLDER.fullmatch(name) or registry.find_numbers(name):
            continue
        if _is_group(name) and not _PERSON_WITH_GROUP_WORD.fullmatch(name):
            names.append((re.sub(r"^(?:and|for|on behalf of)(?: the)? ", "", name), True))
        else:
            names.append((_normalize_person(name), False))
    return names


def _normalize_person(name: str) -> str:
    if "," in name:
        return re.sub(", ?", ", ", name.removesuffix(",null"))  # RefWorks' missing given name
    if match := _INITIALS_FIRST.fullmatch(name):
        return f"{match[2]}, {match[1].strip()}"
    if match := _INITIALS_LAST.fullmatch(name):
        # In "Kerry Sally M" the second word may be a given name.
        *leading_words, _ = match[1].lower().split()
        if _PARTICLES.issuperset(leading_words):
            return f"{match[1]}, {match[2]}"
    return name
