"""Articles as HTML, alone or side by side with what they share highlighted."""

import re
from collections.abc import Sequence
from textwrap import shorten
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from evimart.results.rows import Row
from evimart.results.views.formatting import format_probability, pluralize
from evimart.results.views.html import TEMPLATES
from evimart.trials.duplicates.normalization import split_words

type Segments = list[tuple[str, bool]]  # text, and whether the other article has it too

_MACROS: Any = TEMPLATES.get_template("articles.html").module
_WORD = re.compile(r"(\w+(?:[.\-]\w+)*)")
_PHRASE_WORDS = 4
_MAX_LISTED_AUTHORS = 6
_MAX_TITLE_LENGTH = 160


def _list_links(article: Row) -> dict[str, str]:
    links = {}
    if article.pmid:
        links[f"PubMed {article.pmid}"] = f"https://pubmed.ncbi.nlm.nih.gov/{quote(article.pmid)}/"
    if article.doi:
        links["DOI"] = f"https://doi.org/{quote(article.doi)}"
    links |= {entry["number"]: entry["url"] or "" for entry in article.registrations or []}
    links = links or {"Source": article.url or ""}
    return {name: url for name, url in links.items() if url.startswith(("https://", "http://"))}


def format_title(article: Row) -> str:
    return shorten(article.get("title", "No title"), _MAX_TITLE_LENGTH, placeholder="...")


def describe_study(study: Row) -> str:
    return f"{study.label} ({pluralize(study.reports, 'report')})"


def format_source(article: Row) -> str:
    """Format as `Journal 2019;19(4):232-40`, with the parts that `article` has."""
    affixes = {"year": " {}", "volume": ";{}", "issue": "({})", "pages": ":{}"}
    parts = (text.format(article.get(name)) for name, text in affixes.items() if article.get(name))
    return (article.get("journal", "") + "".join(parts)).lstrip(" ;:")


def describe_pair(pair: Row) -> str:
    reason = f" ({pair.reason})" if pair.reason else ""
    return f"Probability of the same trial: {format_probability(pair.probability)}{reason}."


def render_citation(article: Row, badges: Sequence[str] = ()) -> Markup:
    authors = [*article.authors, *article.group_authors]
    if len(authors) > _MAX_LISTED_AUTHORS:
        authors = [*authors[:_MAX_LISTED_AUTHORS], "et al."]
    title = [(article.title or "No title", False)]
    names = [(author, False) for author in authors]
    source, links = format_source(article), _list_links(article)
    return _MACROS.render_article(article, title, names, source, links, badges)


def render_study_list(
    studies: Sequence[Row], actions: Sequence[str], selected: Row | None
) -> Markup:
    """Render a row for each study. `actions` are the rows' `data-action` attributes."""
    rows = [
        (study, action, selected is not None and study.study_id == selected.study_id)
        for study, action in zip(studies, actions, strict=True)
    ]
    return _MACROS.render_study_list(rows, any(study.status for study in studies))


def render_comparison(a: Row, b: Row) -> Markup:
    return Markup('<div class="pair">{}{}</div>').format(
        _render_highlighted(a, b), _render_highlighted(b, a)
    )


def _render_highlighted(article: Row, other: Row) -> Markup:
    text = f"{other.title or ''} . {other.abstract or ''}"
    other_authors = {_get_author_key(name) for name in [*other.authors, *other.group_authors]}
    authors = [
        (n, _get_author_key(n) in other_authors) for n in [*article.authors, *article.group_authors]
    ]
    details = {
        "Trial numbers": [(n, n in other.named_numbers) for n in article.named_numbers],
        "Grants": [(grant, grant in other.grants) for grant in article.grants],
        "Affiliations": highlight_shared(
            "; ".join(article.affiliations[:3]), " ".join(other.affiliations)
        ),
    }
    return _MACROS.render_article(
        article,
        highlight_shared(article.title or "No title", text, phrase_words=3),
        authors,
        format_source(article),
        _list_links(article),
        abstract=highlight_shared(
            article.abstract or "No abstract.", text if article.abstract else ""
        ),
        details=details,
    )


def highlight_shared(text: str, other: str, phrase_words: int = _PHRASE_WORDS) -> Segments:
    """Split `text`, and flag the phrases, acronyms and longer numbers that `other` has too."""
    segments = _WORD.split(text)
    words = [word.casefold() for word in segments[1::2]]
    others = [word.casefold() for word in _WORD.findall(other)]
    phrases = {
        tuple(others[start : start + phrase_words])
        for start in range(len(others) - phrase_words + 1)
    }
    other_words = set(others)
    highlighted: set[int] = set()
    for start, word in enumerate(words):
        index = 2 * start + 1
        if tuple(words[start : start + phrase_words]) in phrases:
            highlighted.update(range(index, index + 2 * phrase_words - 1))
        elif word in other_words and _is_distinctive(segments[index], segments[index + 1]):
            highlighted.add(index)
    return [(segment, index in highlighted) for index, segment in enumerate(segments) if segment]


def _is_distinctive(word: str, next_text: str) -> bool:
    is_heading = next_text.startswith(":")
    is_number = len(word) > 1 and any(map(str.isdigit, word)) and word not in ("95", "0.05")
    return is_number or (len(word) > 2 and word.isupper() and word != "AND" and not is_heading)


def _get_author_key(name: str) -> tuple[str, str]:
    """Return the surname and first initial, without case, accents or punctuation."""
    surname, _, given = ("".join(split_words(part)) for part in name.partition(","))
    return surname, given[:1]
