"""Classifying a citation as an article, a conference abstract, a notice and so on."""

import re
from collections.abc import Sequence

NOTICES = ("erratum", "retraction", "expression_of_concern")

_NOTICE_PREFIX = r"\W*(?:(?:authors?'?s?|publisher'?s?)\s)?"
# The word must stand apart from the rest: "Correction of anaemia" is no notice.
_NOTICE_SUFFIX = r"(?:\s*$|\s*[:.(\[\"\u201c\u2018]|\s+[-\u2013\u2014]\s|\s+to\b)"
_ERRATUM = re.compile(
    rf"{_NOTICE_PREFIX}(?:erratum|errata|corrigendum|corrigenda|(?:corrections?|addendum){_NOTICE_SUFFIX}"
    r"|department of error)",
    re.IGNORECASE,
)
# Web of Science and Embase add the corrected article's citation to its title.
_CITES_ORIGINAL = re.compile(
    r"\(vol \w+, (?:pg )?\w+, \d{4}\)\W*$|: (?:erratum|corrigendum)\W*$", re.I
)
_RETRACTION = re.compile(
    rf"{_NOTICE_PREFIX}(?:retraction(?: note| notice| statement)?{_NOTICE_SUFFIX}"
    r"|notice of retraction)",
    re.IGNORECASE,
)
_CONCERN = re.compile(r"\W*(?:editorial )?expression of concern", re.IGNORECASE)
_RETRACTED = re.compile(r"\W*(?:retracted(?: article)?|withdrawn)\s*[:\]]", re.IGNORECASE)
_MEETING = re.compile(r"conference|congress|symposium|meeting|convention|workshop|abstracts")
_MEETING_TYPE = re.compile("conference (?:abstract|proceeding|paper)|meeting abstract")
_ABSTRACT_DOI = re.compile(r"_suppl\.|abstract|congress|-eular\.")
_PREPRINT_SERVER = re.compile(r"(?:med|bio|psya|a)rxiv|research square|res sq|ssrn")
_OWN_RESULTS = re.compile(r"trial\b(?! registry)|clinical study|observational study")
_REVIEW_TITLE = re.compile(r"systematic (?:literature )?review|meta.?analys[ie]s")
_COCHRANE_REVIEWS = re.compile(r"(?:the )?cochrane database (?:of )?syst")
_POOLED = re.compile(
    r"\b(?:pooled|pooling|meta.?analys[ie]s|(?:integrated|combined) (?:\w+ )?analys[ie]s"
    r"|(?:two|three|four|five|six|[2-9]) (?:[\w/-]+,? ){0,7}(?:trials|studies|RCTs))\b",
    re.IGNORECASE,
)


def classify_record(
    title: str, journal: str, issue: str, pages: str, doi: str, types: Sequence[str], relations: str
) -> str:
    """Return article, conference_abstract, preprint, review, comment, or one of `NOTICES`.

    Args:
        title: The record's title.
        journal: Its journal or meeting.
        issue: Its volume and issue, either of which may name a supplement.
        pages: Its page range.
        doi: Its DOI, or "".
        types: Its publication types.
        relations: MEDLINE's references to other records, such as "Erratum for: ...".
    """
    type_names = {name.lower() for name in types}
    type_text = "; ".join(type_names)
    if (
        _RETRACTION.match(title)
        or "Retraction of:" in relations
        or type_names & {"retraction of publication", "retraction notice", "retraction"}
    ):
        return "retraction"
    if (
        _CONCERN.match(title)
        or "concern for:" in relations
        or "expression of concern" in type_names
    ):
        return "expression_of_concern"
    if (
        _ERRATUM.match(title)
        or _CITES_ORIGINAL.search(title[-40:])
        or "Erratum for:" in relations
        or "erratum" in type_text
        or "correction" in type_names
    ):
        return "erratum"
    if "preprint" in type_text or _PREPRINT_SERVER.match(journal.lower()):
        return "preprint"
    if (
        _MEETING_TYPE.search(type_text)
        or _MEETING.search(journal.lower())
        or _ABSTRACT_DOI.search(doi)
        or ("sup" in issue.lower() and _is_one_page(pages))
    ):
        return "conference_abstract"
    # "A randomised trial and updated meta-analysis" reports a trial.
    if _REVIEW_TITLE.search(title.lower()) and not re.search(
        r"(?i)\btrial\b(?! sequential)", title
    ):
        return "review"
    if _COCHRANE_REVIEWS.match(journal.lower()):
        return "review"
    if _OWN_RESULTS.search(type_text):
        return "article"
    if type_names & {"review", "systematic review", "meta-analysis", "network meta-analysis"}:
        return "review"
    return "comment" if type_names & {"comment", "editorial", "news", "note"} else "article"


def is_retracted(title: str, types: Sequence[str], relations: str) -> bool:
    return (
        bool(_RETRACTED.match(title))
        or "Retraction in:" in relations
        or "Retracted and republished in:" in relations
        or any(name.lower() in ("retracted publication", "retracted") for name in types)
    )


def mentions_pooling(text: str) -> bool:
    """Test whether `text` says that the article analyses several trials."""
    return bool(_POOLED.search(text))


def _is_one_page(pages: str) -> bool:
    """Test whether `pages` spans at most two pages. A supplement also prints whole papers."""
    numbers = re.findall(r"\d{1,9}", pages)
    if len(numbers) < 2:
        return bool(numbers)
    first, last = numbers[:2]
    return int(first[: -len(last)] + last) - int(first) in (0, 1)
