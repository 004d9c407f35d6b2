"""Comparing two records field by field."""

import re
from enum import IntEnum
from functools import cached_property

from rapidfuzz.distance import Indel, Levenshtein

from evimart.trials.duplicates.normalization import Name, parse_name, split_words
from evimart.trials.duplicates.profile import Profile

_SERIAL = re.compile(r"\d+|\b(?:i{1,3}|iv|v|vi{1,3}|[b-e])\b")
# Web of Science spells out +.
_OPTIONAL_WORDS = frozenset({"", "a", "an", "the", "and", "plus", "r", "tm"})
_SYNONYMS = ({"vs", "versus"}, {"wk", "week"}, {"mo", "month"}, {"y", "year"}, {"h", "hour"})
_OPPOSITE_PREFIXES = re.compile(r"hypo|hyper|inter|intra|micro|macro")
# Words that make another publication out of an article's title.
_DERIVATIVE = re.compile(
    r"\b(?:reply|replies|re|comment(?:s|ary)?|letter|editorial|discussion|part"
    r"|erratum|correction|corrigendum|retraction|update[sd]?|protocol|follow up|summary)\b"
    r"|\brespon(?:se|ds?)(?: to| by| from \w+)? ?$|^ ?(?:in )?response"
)
# A time point, a negation or a lettered name.
_QUALIFIER = re.compile(
    r"\b(?:(?:\d+|one|two|three|four|five|six|ten|twelve|first|second|third) (?:year|month|week)"
    r"|(?:year|month|week) \d+|non ?\w{4}|without\b|(?:vitamin|hepatitis|cohort|arm) [a-z]\b)"
)
_DOI_VERSION = re.compile(r"(?:\.pub\d+|[./-]?v\d{1,2}|\.\d)$")
MIN_ARTICLE_NUMBER = 10_000


class Level(IntEnum):
    """How well a field agrees."""

    DIFFERENT = 0
    UNKNOWN = 1  # either record lacks the field
    COMPATIBLE = 2
    SAME = 3


class Comparison:
    """The agreement of each field of two records, computed when it is first needed."""

    def __init__(self, a: Profile, b: Profile) -> None:
        self.a, self.b = a, b
        self.pmid = _compare_values(a.pmid, b.pmid)
        self.volume = _compare_values(a.volume, b.volume)
        self.issue = _compare_values(a.issue, b.issue)
        self.year = _compare_values(a.year, b.year)
        if a.year and b.year and abs(a.year - b.year) == 1:
            self.year = Level.COMPATIBLE

    @cached_property
    def doi(self) -> Level:
        """SAME allows for punctuation, which exports escape or replace."""
        level = _compare_values(self.a.doi, self.b.doi)
        if level is Level.DIFFERENT and split_words(self.a.doi) == split_words(self.b.doi):
            return Level.SAME
        return level

    @cached_property
    def is_version(self) -> bool:
        """Whether the DOIs are those of two versions, as of a Cochrane review."""
        stems = {_DOI_VERSION.sub("", doi or "") for doi in (self.a.doi, self.b.doi)}
        return self.doi is Level.DIFFERENT and len(stems) == 1

    @cached_property
    def pages(self) -> Level:
        """COMPATIBLE means that the first pages differ, but may number one article in two ways."""
        a, b = self.a.pages, self.b.pages
        level = _compare_values(a.first, b.first)
        if level is not Level.DIFFERENT:
            return level
        low, high = sorted((a, b))
        # An online article is cited by its number, or by its own pages from 1.
        is_numbered = (low.first == 1 and low.length > 2 and high.length < 2) or (
            high.first >= MIN_ARTICLE_NUMBER and high.length < 2 and low.length > 2
        )
        is_renumbered = low.first == 1 and low.length > 2 and abs(low.length - high.length) <= 1
        has_same_end = a.last == b.last != 0 and low.length > 2
        return Level.COMPATIBLE if is_numbered or is_renumbered or has_same_end else level

    @cached_property
    def is_same_paper_range(self) -> bool:
        """Whether both cite one range of four pages or more, which two articles can't share."""
        a, b = self.a.pages, self.b.pages
        return a.first == b.first and min(a.length, b.length) > 3 and abs(a.last - b.last) <= 1

    @cached_property
    def journal(self) -> Level:
        """SAME is word for word, in full or abbreviated. COMPATIBLE allows further words."""
        short, long = sorted((self.a.journal, self.b.journal), key=len)
        if not short:
            return Level.UNKNOWN
        initials = "".join(word[0] for word in long)
        if "".join(short) in ("".join(long), initials):
            return Level.SAME
        remaining = iter(long)
        if all(any(_is_abbreviation(word, other) for other in remaining) for word in short):
            return Level.SAME if len(short) == len(long) else Level.COMPATIBLE
        has_acronym = len(short[0]) > 2 and initials.startswith(short[0])
        return Level.COMPATIBLE if has_acronym else Level.DIFFERENT

    @cached_property
    def authors(self) -> Level:
        """SAME is the same first author. COMPATIBLE is mostly the same people in another order."""
        if not (self.a.authors and self.b.authors):
            return Level.UNKNOWN
        if _is_same_person(parse_name(self.a.authors[0]), parse_name(self.b.authors[0])):
            return Level.SAME
        a, b = (list(map(parse_name, profile.authors)) for profile in (self.a, self.b))
        shared_count = sum(any(_is_same_person(x, y) for y in b) for x in a)
        is_mostly_shared = shared_count > 1 and 2 * shared_count > max(len(a), len(b))
        return Level.COMPATIBLE if is_mostly_shared else Level.DIFFERENT

    @cached_property
    def title(self) -> Level:
        """SAME allows for spelling. COMPATIBLE means that a subtitle or heading was dropped."""
        if not (self.a.letters and self.b.letters):
            return Level.UNKNOWN
        if self.a.letters == self.b.letters:
            return Level.SAME
        return max(_compare_titles(x, y) for x in self.a.titles for y in self.b.titles)

    @cached_property
    def title_similarity(self) -> float:
        return Indel.normalized_similarity(self.a.letters, self.b.letters)

    @cached_property
    def has_same_serials(self) -> bool:
        return _find_serials(self.a.titles[0]) == _find_serials(self.b.titles[0])

    @cached_property
    def has_same_qualifiers(self) -> bool:
        """Whether neither title narrows the other, as `2-year results` or `non-diabetic` does."""
        a, b = (
            {text.replace(" ", "") for text in _QUALIFIER.findall(profile.titles[0])}
            for profile in (self.a, self.b)
        )
        return a == b

    @cached_property
    def has_minor_title_edits(self) -> bool:
        """Whether one title lacks a word or two of the other, such as a Greek letter's name."""
        short, long = sorted((set(p.titles[0].split()) for p in (self.a, self.b)), key=len)
        if self.title_similarity < 0.9 or _DERIVATIVE.search(" ".join(long - short)):
            return False
        is_subset = all(len(word) == 1 for word in short - long) and len(long - short) <= 2
        return is_subset and self.has_same_serials and self.has_same_qualifiers

    @cached_property
    def abstract(self) -> Level:
        """Compare the words at the start, where databases add or drop headings."""
        a, b = set(split_words(self.a.abstract)), set(split_words(self.b.abstract))
        if not (a and b):
            return Level.UNKNOWN
        overlap = len(a & b) / min(len(a), len(b))
        if overlap >= 0.85:
            return Level.SAME
        return Level.COMPATIBLE if overlap >= 0.7 else Level.DIFFERENT


def _compare_values(a: object, b: object) -> Level:
    if not (a and b):
        return Level.UNKNOWN
    return Level.SAME if a == b else Level.DIFFERENT


def _is_abbreviation(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)


def _is_same_person(a: Name, b: Name) -> bool:
    """Test whether either surname is a word of the other name, allowing one misread letter."""
    if a.surname_words & b.words or b.surname_words & a.words:
        return True
    short, long = sorted((a.surname, b.surname), key=len)
    if short == long or (len(short) > 3 and short in long):
        return True
    return a.initial == b.initial and len(short) > 4 and Levenshtein.distance(short, long) <= 1


def _compare_titles(a: str, b: str) -> Level:
    short, long = sorted((a, b), key=len)
    if short == long or _is_respelled(short, long):
        return Level.SAME
    if len(short) < 15:
        return Level.DIFFERENT
    before, is_contained, after = f" {long} ".partition(f" {short} ")
    if not is_contained:
        end = long.find(" ", len(short) - 2)
        # A database that truncates long titles may do so inside a word.
        is_truncated = len(short) >= 100 and long.startswith(short) and short[-5:].isalpha()
        if not is_truncated and (end < 0 or not _is_respelled(short, long[:end])):
            return Level.DIFFERENT
        before, after = "", long[end:]
    is_derivative = _DERIVATIVE.search(before) or _DERIVATIVE.search(after.strip())
    return Level.DIFFERENT if is_derivative else Level.COMPATIBLE


def _is_respelled(a: str, b: str) -> bool:
    """Test whether two titles differ only in spelling, and not as `men` does from `women`."""
    if Indel.normalized_similarity(a, b, score_cutoff=0.85) == 0:
        return False
    if a.replace(" ", "") == b.replace(" ", ""):
        return True
    if _find_serials(a) != _find_serials(b):
        return False
    first, second, i, j = a.split(), b.split(), 0, 0
    for block in Indel.opcodes(first, second).as_matching_blocks():
        if not _is_variant("".join(first[i : block.a]), "".join(second[j : block.b])):
            return False
        i, j = block.a + block.size, block.b + block.size
    return True


def _is_variant(old: str, new: str) -> bool:
    if old == new or {old, new} <= _OPTIONAL_WORDS or {old, new} in _SYNONYMS:
        return True
    if old.removesuffix("ed") == new.removesuffix("ed"):  # double-blind, double-blinded
        return True
    if min(len(old), len(new)) < 4 or old[0] != new[0]:
        return False
    is_opposite = _OPPOSITE_PREFIXES.findall(old) != _OPPOSITE_PREFIXES.findall(new)
    max_edits = 2 if len(old) >= 10 else 1
    return not is_opposite and Levenshtein.distance(old, new) <= max_edits


def _find_serials(title: str) -> list[str]:
    """Return what tells part I from part II, or the 12-week results from those at 52 weeks."""
    return _SERIAL.findall(title)
