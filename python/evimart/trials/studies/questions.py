"""The questions that could split a group. sql/review_queue.sql adds those that could join two."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import fsum
from typing import NamedTuple

from evimart.trials.disjoint_sets import DisjointSets
from evimart.trials.studies.constraints import Constraints
from evimart.trials.studies.rules import Link

MAX_MEAN_PROBABILITY = 0.9  # a merge above this raises no question


class Merge(NamedTuple):
    """Two clusters that the model merged, and their mean probability."""

    first: list[str]
    second: list[str]
    probability: float


class LinkGraph:
    """The probabilities between articles."""

    def __init__(self, links: Iterable[Link]) -> None:
        self._neighbours: dict[str, dict[str, float]] = defaultdict(dict)
        for a, b, probability in links:
            self._neighbours[a][b] = self._neighbours[b][a] = probability

    def compute_centralities(self, members: Sequence[str]) -> list[float]:
        """Compute each member's mean probability with all of `members`, counting itself as 1."""
        if len(members) == 1:
            return [1.0]
        included = set(members)
        rows = map(self._neighbours.__getitem__, members)
        totals = (fsum(map(row.__getitem__, row.keys() & included)) for row in rows)
        return [round((1 + total) / len(members), 6) for total in totals]

    def find_medoid(self, members: Sequence[str]) -> str:
        return max(zip(self.compute_centralities(members), members, strict=True))[1]


def list_split_questions(
    merges: Iterable[Merge], graph: LinkGraph, roots: Mapping[str, str], constraints: Constraints
) -> dict[str, list[dict[str, object]]]:
    """Ask about each merge that no reviewer has settled, by the medoid of each side.

    Returns:
        For the lesser article of each question, the other one and the expected number of wrong
        links between the two sides.
    """
    settled: DisjointSets[str] = DisjointSets()
    for edge in constraints.must_link:
        settled.merge(edge.a, edge.b)
    questions = defaultdict(list)
    for merge in merges:
        sides = [[m for m in side if m not in constraints.nodes] for side in merge[:2]]
        first, second = (set(map(settled.get_root, side)) for side in sides)
        if not (first and second and first.isdisjoint(second)):
            continue
        a, b = sorted(map(graph.find_medoid, sides))
        if roots[a] == roots[b]:
            gain = (1 - merge.probability) * len(sides[0]) * len(sides[1])
            questions[a].append({"article_id": b, "expected_gain": gain})
    return questions
