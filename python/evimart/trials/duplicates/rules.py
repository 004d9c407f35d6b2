"""The rules that decide whether two records cite the same article."""

from evimart.trials.duplicates.comparison import MIN_ARTICLE_NUMBER, Comparison, Level
from evimart.trials.kinds import NOTICES

MIN_DISTINCTIVE_LETTERS = 30  # a shorter title, such as "Reply", is shared by chance
MAX_ISSUE_PAGES = 200
DIFFERENT, UNKNOWN, COMPATIBLE, SAME = Level


def find_match(pair: Comparison) -> str | None:
    """Return the evidence that the records of `pair` cite one article, or None."""
    if has_conflict(pair):
        return None
    if pair.a.kind == "registry_entry":
        return "registry number"
    if pair.pmid is SAME:
        return "PMID" if _is_pmid_confirmed(pair) else None
    if _is_notice_and_article(pair) and not (pair.doi is SAME and _is_same_location(pair)):
        return None
    if pair.doi is SAME:
        return "DOI" if _is_doi_confirmed(pair) else None
    return "citation" if _is_same_citation(pair) else None


def has_conflict(pair: Comparison) -> bool:
    """Test whether two records can't cite one article, even if each matches a third."""
    a, b = pair.a, pair.b
    if a.given_id != b.given_id or pair.pmid is DIFFERENT:
        return True
    if "registry_entry" in (a.kind, b.kind):
        is_other_country = bool(a.country and b.country) and a.country != b.country
        return a.kind != b.kind or a.numbers != b.numbers or is_other_country
    if pair.pmid is SAME or pair.doi is SAME:
        return False
    if a.numbers and b.numbers and a.numbers.isdisjoint(b.numbers):
        return True
    different_count = [pair.doi, pair.year, pair.volume, pair.issue].count(DIFFERENT)
    if not different_count:
        return pair.pages is DIFFERENT and not _is_repeated_abstract(pair)
    # One of them may be wrong, as when a supplement's number stands in for the volume.
    if different_count > 1 or pair.pages is not SAME:
        return True
    # Only a journal that numbers each issue from page 1 can repeat a page range in a volume.
    if pair.issue is DIFFERENT and pair.is_same_paper_range and a.pages.first > MAX_ISSUE_PAGES:
        return False
    if not _is_distinctive(pair):
        return True
    if pair.issue is DIFFERENT:
        return pair.title < COMPATIBLE and pair.title_similarity < 0.9
    if pair.year is DIFFERENT:
        return not (pair.is_same_paper_range and pair.volume is pair.title is SAME)
    return pair.is_version or not (pair.year is pair.journal is pair.title is SAME)


def describe_near_match(pair: Comparison) -> str | None:
    """Return why records that don't match may yet cite one article, or None if they don't."""
    a, b = pair.a, pair.b
    if a.given_id != b.given_id or "registry_entry" in (a.kind, b.kind):
        return None
    if _is_notice_and_article(pair):
        return None
    if pair.pmid is SAME:
        return "The PMID is the same, but the citations differ"
    is_alike = pair.title_similarity >= 0.9 or pair.title >= COMPATIBLE
    if pair.doi is SAME:
        is_same_item = pair.pages is not DIFFERENT and pair.authors is SAME
        if is_alike or (is_same_item and not _has_abstract_kind(pair)):
            return "The DOI is the same, but the citations differ"
    if not is_alike or DIFFERENT in (pair.year, pair.authors) or pair.is_version:
        return None
    different_count = [pair.pmid, pair.doi, pair.volume, pair.issue, pair.pages].count(DIFFERENT)
    if different_count > int(_is_distinctive(pair)):
        return None
    is_elsewhere = DIFFERENT in (pair.journal, pair.volume, pair.issue, pair.pmid)
    if not _is_same_location(pair) and (is_elsewhere or not _is_distinctive(pair)):
        return None
    for field, name in (
        ("pmid", "PMIDs"),
        ("doi", "DOIs"),
        ("pages", "pages"),
        ("title", "titles"),
    ):
        if getattr(pair, field) is DIFFERENT:
            return f"The citations are alike, but the {name} differ"
    if _has_different_kinds(pair):
        return "One may be a conference abstract or preprint of the other"
    return "The citations are alike, but have too few fields in common"


def _is_pmid_confirmed(pair: Comparison) -> bool:
    """Test the PMID: databases copy a paper's PMID to its conference abstract or its erratum.

    PubMed also indexes a meeting's abstracts, or a letter and its reply, as one record.
    """
    is_suspect = pair.doi is DIFFERENT or (pair.doi is UNKNOWN and _has_different_kinds(pair))
    if is_suspect and DIFFERENT in (pair.volume, pair.pages):
        return False
    if pair.authors is pair.pages is DIFFERENT:
        return False
    if pair.title is not DIFFERENT or pair.is_same_paper_range:
        return True
    if _has_abstract_kind(pair):
        return _is_same_citation(pair)
    if pair.title_similarity >= 0.75:
        return True
    # The titles may be in two languages, so nothing else may differ.
    return DIFFERENT not in (pair.authors, pair.year, pair.volume, pair.pages) and (
        SAME in (pair.doi, pair.authors) or _is_same_location(pair)
    )


def _is_doi_confirmed(pair: Comparison) -> bool:
    """Test the DOI: all the abstracts of a meeting, or the letters on a page, can share one."""
    is_abstract = _has_abstract_kind(pair)
    if pair.title is UNKNOWN:
        return pair.authors is not DIFFERENT and (_is_same_location(pair) or not is_abstract)
    if pair.title is SAME:
        if is_abstract or not _is_distinctive(pair):
            is_same_text = _is_distinctive(pair) and pair.abstract is SAME
            return pair.authors is not DIFFERENT and (pair.pages is not DIFFERENT or is_same_text)
        return pair.authors is not DIFFERENT or (_is_same_location(pair) and not _are_letters(pair))
    if pair.authors < COMPATIBLE or is_abstract:
        return _is_same_citation(pair)
    if pair.title is COMPATIBLE or pair.a.kind in NOTICES or pair.is_same_paper_range:
        return True
    if pair.a.is_translated or pair.b.is_translated:
        return _is_same_location(pair)
    first, second = set(pair.a.titles[0].split()), set(pair.b.titles[0].split())
    is_reworded = len(first & second) >= 0.7 * len(first | second) and pair.has_same_serials
    return is_reworded and (first <= second or second <= first or _is_same_location(pair))


def _is_same_citation(pair: Comparison) -> bool:
    """Test records with no shared identifier. The vaguer the location, the more must agree."""
    if pair.pages is SAME and _is_same_location(pair):
        return _is_same_on_page(pair)
    if not _is_distinctive(pair):
        is_same_issue = pair.journal is pair.volume is pair.issue is pair.authors is SAME
        is_copy = pair.a.identifiers[-1] == pair.b.identifiers[-1]
        is_confirmed = pair.abstract is SAME and (is_copy or pair.journal is pair.year is SAME)
        is_specific = len(pair.a.titles[0].split()) > 2 and len(pair.a.authors) > 1
        return pair.title is SAME and (is_confirmed or (is_same_issue and is_specific))
    if pair.title < COMPATIBLE or pair.authors is DIFFERENT:
        return False
    if pair.authors is UNKNOWN and pair.abstract is DIFFERENT:
        return False
    if _has_different_kinds(pair) and not _is_same_abstract(pair):
        return False  # a meeting's abstract and its paper often share title, authors and year
    if pair.title is COMPATIBLE:
        is_same_issue = pair.journal is pair.volume is SAME and pair.authors is SAME
        is_paper = pair.issue is SAME and not _has_abstract_kind(pair) and pair.has_same_qualifiers
        return is_same_issue and (pair.abstract is SAME or (is_paper and pair.abstract is UNKNOWN))
    return _is_same_venue(pair)


def _is_same_on_page(pair: Comparison) -> bool:
    """Test records that start on one page, which abstracts and letters can share."""
    if _is_same_paper(pair):
        return True
    if pair.authors is DIFFERENT:
        return pair.title is pair.abstract is SAME and _is_distinctive(pair)
    if pair.title is SAME:
        is_specific = pair.authors is not UNKNOWN or (
            " " in pair.a.titles[0] and pair.a.kind not in NOTICES
        )
        return _is_distinctive(pair) or (pair.journal >= COMPATIBLE and is_specific)
    if pair.authors is UNKNOWN or pair.abstract is DIFFERENT:
        return False
    if pair.title is COMPATIBLE:
        # A team's abstracts on one page may differ only by a subtitle.
        added_letters = abs(len(pair.a.letters) - len(pair.b.letters))
        is_minor = added_letters <= 20 and pair.has_same_qualifiers
        return not _has_abstract_kind(pair) or pair.abstract is SAME or is_minor
    if pair.a.kind in NOTICES:  # each database words the title of a notice in its own way
        return pair.title_similarity >= 0.6
    is_numbered = pair.a.pages.first >= MIN_ARTICLE_NUMBER and not _has_abstract_kind(pair)
    return pair.has_minor_title_edits or (is_numbered and pair.title_similarity >= 0.85)


def _is_same_paper(pair: Comparison) -> bool:
    """Test records whose page range is too long to share, even if titles or authors differ."""
    a, b = pair.a, pair.b
    is_short_paper = a.pages == b.pages and a.pages.length > 1 and not _has_abstract_kind(pair)
    if not (pair.is_same_paper_range or is_short_paper):
        return False
    is_same_start = pair.authors is pair.volume is SAME and a.pages.first > 1
    if not pair.is_same_paper_range:
        is_translated = a.is_translated or b.is_translated
        return is_same_start and is_translated and pair.journal is not DIFFERENT
    if pair.title is SAME:  # a group may stand for the authors
        return pair.journal is not DIFFERENT or pair.authors is not DIFFERENT
    if is_same_start:  # the titles may be in two languages
        return pair.journal is not DIFFERENT or pair.title_similarity >= 0.6
    is_alike = pair.title is COMPATIBLE or (pair.title_similarity >= 0.8 and pair.has_same_serials)
    return is_alike and pair.authors is not DIFFERENT


def _is_repeated_abstract(pair: Comparison) -> bool:
    """Test for one abstract printed twice in an issue, as for a talk and a poster."""
    a, b = pair.a, pair.b
    is_same_issue = pair.issue is SAME or (a.is_supplement and b.is_supplement)
    return (
        pair.journal is pair.volume is pair.year is pair.authors is pair.title is SAME
        and is_same_issue
        and max(a.pages.length, b.pages.length) <= 2
        and not (a.pmid or b.pmid or a.kind in NOTICES)
        and min(len(a.authors), len(b.authors)) > 1
        and _is_distinctive(pair)
        and pair.abstract is not DIFFERENT
    )


def _is_same_venue(pair: Comparison) -> bool:
    """Test records with one title and no page in common for the same journal issue or meeting."""
    if pair.volume is SAME:
        return pair.journal is not DIFFERENT or pair.issue is pair.year is SAME
    if pair.journal is UNKNOWN:
        return pair.year is SAME and pair.authors is SAME and pair.abstract is not DIFFERENT
    # "Diabetes" is not "Diabetes Care", but a meeting's name is often extended.
    is_long_name = min(len(pair.a.journal), len(pair.b.journal)) > 2
    if not (pair.journal is SAME or (pair.journal is COMPATIBLE and is_long_name)):
        return False
    if pair.year is not COMPATIBLE:
        return True
    # An article is cited by the year that it went online until it is given a volume, and a
    # meeting's full papers may be printed in the next year.
    early, printed = sorted((pair.a, pair.b), key=lambda p: (p.volume, p.pages.length))
    if early.volume or early.issue or 1 < early.pages.first < MIN_ARTICLE_NUMBER:
        return False
    if printed.volume:
        return not _has_abstract_kind(pair)
    return printed.pages.length > 3


def _is_same_abstract(pair: Comparison) -> bool:
    """Test whether a record not marked as a conference abstract may be the other's abstract."""
    kinds = {pair.a.kind, pair.b.kind}
    other = pair.b if pair.a.kind == "conference_abstract" else pair.a
    if "conference_abstract" not in kinds or "preprint" in kinds or pair.abstract is DIFFERENT:
        return False
    if other.is_supplement or pair.journal is pair.issue is SAME:
        return True
    is_paper = bool(other.pmid or other.pages.first)
    return not is_paper and (pair.volume is SAME or not (pair.a.volume or pair.b.volume))


def _is_same_location(pair: Comparison) -> bool:
    """Test for the same first page in the same volume, or in the same journal and year."""
    if pair.pages is not SAME:
        return False
    is_same_journal = pair.journal >= COMPATIBLE or pair.is_same_paper_range
    return pair.volume is SAME or (pair.year is SAME and is_same_journal)


def _are_letters(pair: Comparison) -> bool:
    """Test for short items without an abstract: the letters on one article share title and DOI."""
    return all(not p.abstract and 0 < p.pages.length <= 3 for p in (pair.a, pair.b))


def _is_distinctive(pair: Comparison) -> bool:
    return min(len(pair.a.letters), len(pair.b.letters)) >= MIN_DISTINCTIVE_LETTERS


def _is_notice_and_article(pair: Comparison) -> bool:
    return (pair.a.kind in NOTICES) != (pair.b.kind in NOTICES)


def _has_abstract_kind(pair: Comparison) -> bool:
    return any(p.kind == "conference_abstract" or p.is_supplement for p in (pair.a, pair.b))


def _has_different_kinds(pair: Comparison) -> bool:
    """Test the kinds, ignoring reviews and comments, on which databases often disagree."""
    kinds = {pair.a.kind, pair.b.kind}
    return len(kinds) > 1 and not kinds <= {"article", "review", "comment"}
