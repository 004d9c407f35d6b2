"""The final groups: reviewers' decisions, then registry numbers, notices and the model."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.trials.arrow_tables import iterate_rows
from evimart.trials.linkage.clustering import cluster_by_average_linkage
from evimart.trials.studies.constraints import (
    Constraints,
    Decision,
    ModelClusters,
    build_constraints,
    get_article_id,
    list_pairs,
)
from evimart.trials.studies.questions import (
    MAX_MEAN_PROBABILITY,
    LinkGraph,
    Merge,
    list_split_questions,
)
from evimart.trials.studies.rules import (
    CONDITION_KEY,
    Article,
    Attribute,
    ConstrainedSets,
    Join,
    Link,
    apply_rules,
    list_condition_attributes,
    list_dividing_links,
    list_registry_attributes,
    list_series_attributes,
)

# A report that resembles both a trial and a pooled analysis of it should join the trial.
POOLED_LINK_WEIGHT = 0.8
# One team's trials in two diseases both resemble its pilot studies, which would join them at a low
# mean. A higher one shows one trial's reports on different outcomes.
OVERRIDE_THRESHOLDS: dict[Hashable, float] = {CONDITION_KEY: 0.5}
PAIR_COLUMNS = ("article_id_a", "article_id_b", "probability")
SCHEMA = pa.schema(
    {
        "article_id": pa.string(),
        "cluster_id": pa.int32(),
        "neighbourhood_id": pa.int32(),
        "joins": pa.list_(pa.struct({"article_id": pa.string(), "basis": pa.string()})),
        "is_moved": pa.bool_(),
        "is_confirmed": pa.bool_(),
        "is_chosen_primary": pa.bool_(),
        "chosen_label": pa.string(),
        "centrality": pa.float64(),
        "split_questions": pa.list_(
            pa.struct({"article_id": pa.string(), "expected_gain": pa.float64()})
        ),
    }
)


def build_groups(
    articles: pa.Table, pairs: pa.Table, decisions: pa.Table, threshold: float
) -> pa.Table:
    """Return each article's group, the joins that made it, and what reviewers decided of it.

    A neighbourhood holds the articles that rules and the model could ever put together. Grouping
    any whole neighbourhoods that decisions don't tie to others gives the groups of a full run.

    Args:
        articles: The fields of `Article`.
        pairs: `PAIR_COLUMNS`.
        decisions: The fields of `Decision`.
        threshold: The lowest mean probability at which the model merges groups.
    """
    rows = sorted(map(Article._make, iterate_rows(articles, Article._fields)))
    numbers = {article.article_id: article.article_number for article in rows}
    candidates = _LinkTable([article.article_id for article in rows if article.is_linkable], pairs)
    strong_links = candidates.list_strong_links(threshold)
    components = apply_rules(rows, ConstrainedSets())
    components.join_all(strong_links, "model")
    neighbourhoods = _number_sets(numbers, components.get_root)
    links = candidates.list_links_within(neighbourhoods)

    decided = sorted(map(Decision._make, iterate_rows(decisions, Decision._fields)))
    clusters, merges = _cluster_articles(rows, links, threshold, decided)
    constraints = build_constraints(decided, ModelClusters(clusters, rows, decided))
    cannot_link = list_pairs(constraints.cannot_link)
    sets = ConstrainedSets(
        [*_propagate_registry_attributes(rows, clusters, constraints), *constraints.attributes],
        cannot_link,
    )
    for a, b in list_pairs(constraints.must_link):
        sets.join(a, b, "reviewer")
    apply_rules(rows, sets, list_dividing_links(rows, links, cannot_link))
    model_links = [link for link in strong_links if clusters[link[0]] == clusters[link[1]]]
    sets.join_all(model_links, "model")

    roots = _find_roots(rows, sets, constraints)
    joins = defaultdict(list)
    for a, b, basis in _explain_groups(rows, roots, sets.joins, strong_links, constraints):
        joins[min(a, b)].append({"article_id": max(a, b), "basis": basis})
    graph, members = LinkGraph(links), defaultdict(list)
    for article_id, root in roots.items():
        members[root].append(article_id)
    centralities: dict[str, float] = {}
    for group in members.values():
        centralities.update(zip(group, graph.compute_centralities(group), strict=True))
    questions = list_split_questions(merges, graph, roots, constraints)
    labels = {sets.get_root(node): label for node, label in constraints.labels}
    primaries = {
        sets.get_root(node): node
        for node in constraints.primary_nodes
        if constraints.get_node(get_article_id(node)) == node and get_article_id(node) in roots
    }
    moved = {d.article_id_a for d in decided if d.decision in ("move", "not_in_study")}
    nodes = [constraints.get_node(article_id) for article_id in numbers]
    columns = [
        list(numbers),
        list(_number_sets(numbers, roots.__getitem__).values()),
        list(neighbourhoods.values()),
        [joins.get(article_id, []) for article_id in numbers],
        [article_id in moved for article_id in numbers],
        [node in constraints.confirmed_nodes for node in nodes],
        [primaries.get(root) == node for root, node in zip(roots.values(), nodes, strict=True)],
        [labels.get(root) for root in roots.values()],
        [centralities[article_id] for article_id in numbers],
        [questions.get(article_id, []) for article_id in numbers],
    ]
    return pa.table(columns, SCHEMA)


class _LinkTable:
    """The pairs of linkable articles, as arrays: a large search has millions, and few matter."""

    def __init__(self, sorted_ids: Sequence[str], pairs: pa.Table) -> None:
        self._ids = np.array(sorted_ids, object)
        ids = pa.array(sorted_ids, pa.string())
        a, b = (pc.index_in(pairs[end].cast(ids.type), ids) for end in PAIR_COLUMNS[:2])
        table = pa.table({"a": a, "b": b, "p": pairs["probability"].cast("float64")}).drop_null()
        self._a, self._b, self._probability = (column.to_numpy() for column in table.columns)

    def list_strong_links(self, threshold: float) -> list[Link]:
        """List the links that reach `threshold`, the most probable first."""
        rows = np.flatnonzero(self._probability >= threshold)
        order = np.lexsort([self._b[rows], self._a[rows], -self._probability[rows]])
        return self._list_links(rows[order])

    def list_links_within(self, neighbourhoods: Mapping[str, int]) -> list[Link]:
        numbers = np.array([neighbourhoods[article_id] for article_id in self._ids])
        return self._list_links(np.flatnonzero(numbers[self._a] == numbers[self._b]))

    def _list_links(self, rows: np.ndarray) -> list[Link]:
        columns = self._ids[self._a[rows]], self._ids[self._b[rows]], self._probability[rows]
        return list(zip(*(column.tolist() for column in columns), strict=True))


def _cluster_articles(
    articles: Sequence[Article],
    links: Sequence[Link],
    threshold: float,
    decisions: Sequence[Decision],
) -> tuple[Mapping[str, str], list[Merge]]:
    # The model clusters without the `same` decisions. Joining two articles first would dilute their
    # averages, and saying that two groups are one trial could then break both up.
    cannot_link = list_pairs(build_constraints(decisions).cannot_link)
    attributes = list(list_registry_attributes(articles))
    sets = ConstrainedSets(attributes, cannot_link)
    apply_rules(articles, sets, list_dividing_links(articles, links, cannot_link))
    must_link = [join[:2] for join in sets.joins]
    merges = []

    def record_merge(first: list[str], second: list[str], probability: float) -> None:
        if probability < MAX_MEAN_PROBABILITY:
            merges.append(Merge(first.copy(), second.copy(), probability))

    attributes += [*list_series_attributes(articles), *list_condition_attributes(articles)]
    pooled = {article.article_id for article in articles if article.names_several_trials}
    links = [
        (a, b, p * POOLED_LINK_WEIGHT if (a in pooled) != (b in pooled) else p) for a, b, p in links
    ]
    clusters = cluster_by_average_linkage(
        links, threshold, must_link, cannot_link, attributes, record_merge, OVERRIDE_THRESHOLDS
    )
    return clusters, merges


def _propagate_registry_attributes(
    articles: Sequence[Article], clusters: Mapping[str, str], constraints: Constraints
) -> Iterator[Attribute]:
    """Yield each article's numbers, also for the articles of its cluster that a reviewer joined.

    Reviewers' joins come first. A joined article would otherwise have only the other study's
    number, which conflicts with the rest of its own study.
    """
    joined = defaultdict(list)
    for node in {node for pair in list_pairs(constraints.must_link) for node in pair}:
        if node in clusters:
            joined[clusters[node]].append(node)
    for article_id, key, value in list_registry_attributes(articles):
        for node in (article_id, *joined.get(clusters.get(article_id, article_id), ())):
            yield node, key, value


def _find_roots(
    articles: Sequence[Article], sets: ConstrainedSets, constraints: Constraints
) -> dict[str, str]:
    """Map each article to the root of its set. A notice follows its article out of a group."""
    roots = {a.article_id: sets.get_root(constraints.get_node(a.article_id)) for a in articles}
    for article in articles:
        notice, target = article.article_id, article.corrects_article_id
        if (
            target in constraints.nodes
            and notice not in constraints.nodes
            and roots[notice] == sets.get_root(target)
        ):
            roots[notice] = sets.get_root(constraints.nodes[target])
    return roots


def _explain_groups(
    articles: Sequence[Article],
    roots: dict[str, str],
    joins: Sequence[Join],
    strong_links: Sequence[Link],
    constraints: Constraints,
) -> list[Join]:
    """Return a spanning tree of each group, with edges between its own articles only."""
    if not (constraints.must_link or constraints.nodes):
        return list(joins)
    tree = ConstrainedSets()

    def add_edge(a: str, b: str, basis: str) -> None:
        if a in roots and roots[a] == roots.get(b):
            tree.join(a, b, basis)

    # A confirmation binds a group, but the evidence explains it better.
    confirmations = {e[:2] for e in constraints.must_link if e.source.decision == "confirm"}
    for a, b, basis in joins:
        if (a, b) not in confirmations:
            add_edge(get_article_id(a), get_article_id(b), basis)
    for join in apply_rules(articles, ConstrainedSets()).joins:
        add_edge(*join)
    tree.join_all([link for link in strong_links if roots[link[0]] == roots[link[1]]], "model")
    for a, b in list_pairs(constraints.must_link):
        add_edge(get_article_id(a), get_article_id(b), "reviewer")
    firsts: dict[str, str] = {}
    for article_id, root in roots.items():
        add_edge(firsts.setdefault(root, article_id), article_id, "indirect")
    return tree.joins


def _number_sets(numbers: dict[str, int], get_root: Callable[[str], str]) -> dict[str, int]:
    """Map each article to the least number in its set."""
    roots = list(map(get_root, numbers))
    minima: dict[str, int] = {}
    for root, number in zip(roots, numbers.values(), strict=True):
        minima[root] = min(number, minima.get(root, number))
    return {article_id: minima[root] for article_id, root in zip(numbers, roots, strict=True)}
