"""The rules that outrank the model: registry numbers, notices, versions and numbered names."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from evimart.trials.disjoint_sets import DisjointSets
from evimart.trials.registry import get_registry

type Pair = tuple[str, str]
type Link = tuple[str, str, float]
type Attribute = tuple[str, Hashable, Hashable]

CONDITION_KEY = "condition"


class Article(NamedTuple):
    article_id: str
    article_number: int
    kind: str
    registry_numbers: list[str]  # its own
    named_numbers: list[str]
    corrects_article_id: str | None
    is_set_aside: bool
    version_of_article_id: str | None = None
    trial_series: Sequence[str] = ()
    conditions: Sequence[str] = ()
    previous_study_id: int | None = None

    @property
    def names_several_trials(self) -> bool:
        is_pooled = bool(self.named_numbers) and not self.registry_numbers
        return is_pooled or any("+" in name for name in self.trial_series)

    @property
    def is_linkable(self) -> bool:
        """A review shares authors and words with the trials it describes, but reports none."""
        return not self.is_set_aside and self.kind != "review"


class Join(NamedTuple):
    a: str
    b: str
    basis: str


class ConstrainedSets:
    """Disjoint sets that don't merge if both have an attribute and share no value of it."""

    def __init__(
        self, attributes: Iterable[Attribute] = (), cannot_link: Iterable[Pair] = ()
    ) -> None:
        self.joins: list[Join] = []
        self._sets: DisjointSets[str] = DisjointSets()
        self.get_root = self._sets.get_root
        self._attributes: dict[str, dict[Hashable, set[Hashable]]] = defaultdict(dict)
        for node, key, value in [
            *attributes,
            *((n, pair, n) for pair in cannot_link for n in pair),
        ]:
            self._attributes[node].setdefault(key, set()).add(value)

    def join(self, a: str, b: str, basis: str) -> bool:
        """Merge the sets of `a` and `b`, and return whether they are now one.

        The `basis` reviewer overrides the attributes.
        """
        roots = self.get_root(a), self.get_root(b)
        if roots[0] == roots[1]:
            return True
        smaller, larger = sorted((self._attributes[root] for root in roots), key=len)
        if basis != "reviewer" and any(
            key in larger and values.isdisjoint(larger[key]) for key, values in smaller.items()
        ):
            return False
        for key, values in smaller.items():
            larger.setdefault(key, set()).update(values)
        self._attributes[self._sets.merge(a, b)] = larger
        self.joins.append(Join(a, b, basis))
        return True

    def join_all(self, links: Iterable[Link], basis: str) -> None:
        are_connected = self._sets.are_connected
        for a, b, _ in links:
            if not are_connected(a, b):
                self.join(a, b, basis)


def apply_rules(
    articles: Sequence[Article], sets: ConstrainedSets, first_links: Iterable[Link] = ()
) -> ConstrainedSets:
    """Join articles that share a number of their own, and notices and versions to their article.

    Args:
        articles: The articles.
        sets: Where they are joined.
        first_links: The result of `list_dividing_links`.
    """
    sets.join_all(first_links, "registry number")
    representatives: dict[str, list[str]] = defaultdict(list)
    for article in articles:
        for key in _list_trial_keys(article):
            others = representatives[key]
            if not any(sets.join(other, article.article_id, "registry number") for other in others):
                others.append(article.article_id)
    for article in articles:
        if article.corrects_article_id:
            sets.join(article.corrects_article_id, article.article_id, "notice")
        if article.version_of_article_id:
            sets.join(article.version_of_article_id, article.article_id, "version")
    return sets


def list_dividing_links(
    articles: Sequence[Article], links: Iterable[Link], cannot_link: Sequence[Pair]
) -> list[Link]:
    """List the links within each registry number that `cannot_link` divides, the likeliest first.

    A reviewer may separate the comparisons of a platform trial. Its other reports then join the
    comparison that they resemble, and not the one that has the first id.
    """
    if not cannot_link:
        return []
    keys = {article.article_id: set(_list_trial_keys(article)) for article in articles}
    divided = {key for a, b in cannot_link for key in keys.get(a, set()) & keys.get(b, set())}
    within = (link for link in links if divided & keys[link[0]] & keys[link[1]])
    return sorted(within, key=lambda link: (-link[2], link)) if divided else []


def list_registry_attributes(articles: Sequence[Article]) -> Iterator[Attribute]:
    """Yield each article's numbers. A pooled analysis has one value for all, and joins none."""
    for article in articles:
        pooled = None if article.registry_numbers else " ".join(sorted(article.named_numbers))
        for number in article.named_numbers:
            yield article.article_id, get_registry(number).name, pooled or number


def list_series_attributes(articles: Sequence[Article]) -> Iterator[Attribute]:
    """Yield each article's numbered names, which keep the trials of a series apart."""
    for article in articles:
        for name in article.trial_series:
            yield article.article_id, ("series", name.partition(" ")[0]), name


def list_condition_attributes(articles: Sequence[Article]) -> Iterator[Attribute]:
    for article in articles:
        for condition in article.conditions:
            yield article.article_id, CONDITION_KEY, condition


def _list_trial_keys(article: Article) -> list[str]:
    """Reports of the same several trials, as of a trial and its extension, share a key too."""
    if not article.is_linkable or not article.named_numbers:
        return []
    return article.registry_numbers or [" ".join(sorted(article.named_numbers))]
