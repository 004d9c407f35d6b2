"""A reviewer's decisions, replayed in order as constraints on the graph of articles.

An article starts as the node that has its id. A decision that takes it out of its group gives it a
new node. The old node keeps every earlier edge, so the rest of the group stays as it was.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evimart.trials.disjoint_sets import DisjointSets
from evimart.trials.studies.rules import Article, Attribute, Pair

JOINING_DECISIONS = ("same", "move", "confirm")
_SEPARATOR = "\0"
_VERBS = {"same": "are the same trial", "different": "are different trials"}


class Decision(NamedTuple):
    row_number: int  # below the header
    decision: str
    article_id_a: str
    article_id_b: str | None = None
    label: str | None = None
    reports: Sequence[str] = ()

    @property
    def article_ids(self) -> list[str]:
        return [self.article_id_a, *filter(None, [self.article_id_b]), *self.reports]


class Edge(NamedTuple):
    a: str
    b: str
    source: Decision


@dataclass
class Constraints:
    must_link: list[Edge] = field(default_factory=list)
    cannot_link: list[Edge] = field(default_factory=list)
    attributes: list[Attribute] = field(default_factory=list)
    labels: list[tuple[str, str]] = field(default_factory=list)  # a node, and its study's name
    primary_nodes: list[str] = field(default_factory=list)
    confirmed_nodes: set[str] = field(default_factory=set)
    nodes: dict[str, str] = field(default_factory=dict)  # of the articles that were detached

    def get_node(self, article_id: str) -> str:
        return self.nodes.get(article_id, article_id)

    def detach(self, article_id: str, decision: Decision) -> None:
        old, new = self.get_node(article_id), f"{article_id}{_SEPARATOR}{decision.row_number:09}"
        self.nodes[article_id] = new
        if decision.decision == "not_in_study":  # the others choose the article's group outright
            self.cannot_link += [
                Edge(new, edge.b if edge.a == old else edge.a, edge.source)
                for edge in self.cannot_link
                if old in (edge.a, edge.b)
            ]


def get_article_id(node: str) -> str:
    return node.partition(_SEPARATOR)[0]


class ModelClusters:
    """The clusters that the rules and the model make, before any decision joins or moves one."""

    def __init__(
        self,
        clusters: Mapping[str, str],
        articles: Iterable[Article],
        decisions: Sequence[Decision],
    ) -> None:
        self.clusters = clusters
        self.previous_studies = {a.article_id: a.previous_study_id for a in articles}
        self.members = defaultdict(list)
        for article_id, cluster in clusters.items():
            self.members[cluster].append(article_id)
        self._reachable: DisjointSets[str] = DisjointSets()
        for decision in decisions:
            if decision.decision in JOINING_DECISIONS:
                first, *others = map(self.get_cluster, decision.article_ids)
                for other in others:
                    self._reachable.merge(first, other)

    def get_cluster(self, article_id: str) -> str:
        return self.clusters.get(article_id, article_id)

    def could_join(self, article_id: str, others: Iterable[str]) -> bool:
        """Return whether clusters and decisions connect `article_id` to any of `others`."""
        own = self.get_cluster(article_id)
        return any(self._reachable.are_connected(own, self.get_cluster(other)) for other in others)


def build_constraints(
    decisions: Sequence[Decision], model_clusters: ModelClusters | None = None
) -> Constraints:
    """Replay `decisions`. Without `model_clusters`, the result has only what they state."""
    constraints = Constraints()
    get_node = constraints.get_node
    for decision in decisions:
        a, *others = decision.article_ids
        match decision.decision:
            case "same":
                constraints.must_link.append(Edge(get_node(a), get_node(others[0]), decision))
            case "different":
                constraints.cannot_link.append(Edge(get_node(a), get_node(others[0]), decision))
            case "not_in_study" if model_clusters is None or model_clusters.could_join(a, others):
                constraints.detach(a, decision)
            case "move":
                is_confirmed = get_node(others[0]) in constraints.confirmed_nodes
                constraints.detach(a, decision)
                constraints.must_link.append(Edge(get_node(a), get_node(others[0]), decision))
                constraints.confirmed_nodes.update([get_node(a)] if is_confirmed else [])
            case "confirm":
                _confirm_study(constraints, decision, model_clusters)
            case "name":
                constraints.labels.append((get_node(a), decision.label or ""))
            case "primary":
                constraints.primary_nodes.append(get_node(a))
    return constraints


def _confirm_study(
    constraints: Constraints, decision: Decision, model_clusters: ModelClusters | None
) -> None:
    """Bind the reports together, and let the model add only reports that are new to the search."""
    reports = list(dict.fromkeys(decision.article_ids))
    key = "closed", decision.row_number
    if model_clusters:
        attached = [report for report in reports if report not in constraints.nodes]
        counts = Counter(
            model_clusters.get_cluster(r) for r in attached if r in model_clusters.previous_studies
        )
        main_cluster = min(counts, key=lambda cluster: (-counts[cluster], cluster), default="")
        for report in attached:
            if model_clusters.get_cluster(report) != main_cluster:  # or its cluster would join too
                constraints.detach(report, decision)
        admitted = {None, *map(model_clusters.previous_studies.get, reports)}
        constraints.attributes += [
            (other, key, "outside")
            for other in model_clusters.members.get(main_cluster, [])
            if model_clusters.previous_studies.get(other) not in admitted
        ]
    first, *others = nodes = [constraints.get_node(report) for report in reports]
    constraints.must_link += [Edge(first, other, decision) for other in others]
    constraints.attributes += [(first, key, "inside"), (first, "confirmed", decision.row_number)]
    constraints.confirmed_nodes.update(nodes)


def find_contradiction(decisions: Sequence[Decision]) -> str | None:
    """Describe a `different` decision and the shortest chain against it, a line each."""
    constraints, sets = build_constraints(decisions), DisjointSets[str]()
    for edge in constraints.must_link:
        sets.merge(edge.a, edge.b)
    for edge in constraints.cannot_link:
        if edge.a != edge.b and sets.are_connected(edge.a, edge.b):
            return "\n".join(
                f"row {source.row_number}: {get_article_id(a)} and {get_article_id(b)} "
                + _VERBS.get(source.decision, _VERBS["same"])
                for a, b, source in [*_find_path(constraints.must_link, edge.a, edge.b), edge]
            )
    return None


def _find_path(edges: Sequence[Edge], start: str, end: str) -> list[Edge]:
    incident = defaultdict(list)
    for edge in edges:
        incident[edge.a].append((edge.b, edge))
        incident[edge.b].append((edge.a, edge))
    paths: dict[str, list[Edge]] = {start: []}
    queue = deque([start])
    while end not in paths:
        for other, edge in incident[node := queue.popleft()]:
            if other not in paths:
                paths[other] = [*paths[node], edge]
                queue.append(other)
    return paths[end]


def list_pairs(edges: Iterable[Edge]) -> list[Pair]:
    """Return the sorted pairs of nodes, so that the order of rows can't change a group."""
    return sorted((edge.a, edge.b) for edge in edges if edge.a != edge.b)
