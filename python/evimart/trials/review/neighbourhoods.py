"""Finding the neighbourhoods whose decisions differ from those of the published run."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evimart.trials.disjoint_sets import DisjointSets
from evimart.trials.review.decisions import DUPLICATE_DECISIONS
from evimart.trials.studies.constraints import JOINING_DECISIONS, Decision

type Node = int | str  # a neighbourhood, or the id of an article that the search lacks


@dataclass
class History:
    """The decisions that some groups depend on. Row numbers shift, so they aren't compared."""

    decisions: list[tuple[object, ...]] = field(default_factory=list)
    row_numbers: list[int] = field(default_factory=list, compare=False)

    def compute_digest(self) -> str:
        return hashlib.sha256(repr(self.decisions).encode()).hexdigest()[:32]


def find_changed_neighbourhoods(
    published: Sequence[Decision], current: Sequence[Decision], neighbourhoods: Mapping[str, int]
) -> dict[int, History]:
    """Map each neighbourhood to regroup to its current history.

    Neighbourhoods that decisions join are grouped together, and share a history.

    Args:
        published: The decisions that the published groups follow, in order.
        current: Those of decisions.csv.
        neighbourhoods: The neighbourhood of each article of the search.
    """
    sets: DisjointSets[Node] = DisjointSets()

    def list_nodes(decision: Decision) -> list[Node]:
        return [neighbourhoods.get(article_id, article_id) for article_id in decision.article_ids]

    for decision in (*published, *current):
        if decision.decision in JOINING_DECISIONS:
            first, *others = list_nodes(decision)
            for other in others:
                sets.merge(first, other)
    before: dict[Node, History] = defaultdict(History)
    after: dict[Node, History] = defaultdict(History)
    for histories, decisions in ((before, published), (after, current)):
        for decision in decisions:
            if decision.decision not in DUPLICATE_DECISIONS:
                for root in set(map(sets.get_root, list_nodes(decision))):
                    histories[root].decisions.append(decision[1:])
                    histories[root].row_numbers.append(decision.row_number)
    return {
        node: after[root]
        for root in before.keys() | after.keys()
        if before[root] != after[root]
        for node in sets.get_members(root)
        if isinstance(node, int)
    }
