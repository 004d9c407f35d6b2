"""Average-linkage clustering of sparse probabilities, under constraints."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from math import inf

type MergeCallback[Item] = Callable[[list[Item], list[Item], float], None]


def cluster_by_average_linkage[Item: (int, str)](
    links: Iterable[tuple[Item, Item, float]],
    threshold: float,
    must_link: Iterable[tuple[Item, Item]] = (),
    cannot_link: Iterable[tuple[Item, Item]] = (),
    attributes: Iterable[tuple[Item, Hashable, Hashable]] = (),
    on_merge: MergeCallback[Item] | None = None,
    override_thresholds: Mapping[Hashable, float] = frozendict(),
) -> Mapping[Item, Item]:
    """Map each item that an argument names to the least item of its cluster.

    The two clusters with the highest mean probability merge, for as long as it reaches the
    threshold.

    Args:
        links: Two items and their probability. A pair that is absent counts as 0.
        threshold: The lowest mean probability at which clusters merge.
        must_link: Pairs that are joined first, whatever else holds.
        cannot_link: Pairs that no later merge joins.
        attributes: An item, a key and a value. Two clusters that both have a key and share no
            value of it don't merge: (article, registry, number) separates trials without pairs.
        on_merge: Called before each merge by probability, with both clusters and their mean.
        override_thresholds: For some keys of `attributes`, the mean at which clusters merge anyway.
    """
    clusters: _Clusters[Item] = _Clusters(links, threshold, override_thresholds)
    for item, key, value in attributes:
        clusters.add_attribute(item, key, value)
    for pair in cannot_link:
        for item in pair:
            clusters.add_attribute(item, pair, item)
    for a, b in must_link:
        clusters.merge_items(a, b)
    clusters.merge_by_probability(on_merge)
    assignments: dict[Item, Item] = {}
    for members in clusters.members.values():
        assignments |= dict.fromkeys(members, min(members))
    return assignments


class _Clusters[Item: (int, str)]:
    """A partition in which each cluster is named by one of its items."""

    def __init__(
        self,
        links: Iterable[tuple[Item, Item, float]],
        threshold: float,
        override_thresholds: Mapping[Hashable, float],
    ) -> None:
        self._threshold, self._override_thresholds = threshold, override_thresholds
        sums: dict[Item, dict[Item, float]] = defaultdict(dict)
        for a, b, probability in links:
            sums[a][b] = sums[b][a] = probability
        self._sums: dict[Item, dict[Item, float]] = sums  # of the probabilities between clusters
        self._attributes: dict[Item, dict[Hashable, set[Hashable]]] = defaultdict(dict)
        self._names: dict[Item, Item] = {item: item for item in sums}
        self._sizes: dict[Item, int] = dict.fromkeys(sums, 1)
        self.members: dict[Item, list[Item]] = {item: [item] for item in sums}

    def add_attribute(self, item: Item, key: Hashable, value: Hashable) -> None:
        self._attributes[self._get_name(item)].setdefault(key, set()).add(value)

    def merge_items(self, a: Item, b: Item) -> None:
        if (name_a := self._get_name(a)) != (name_b := self._get_name(b)):
            self._merge_clusters(name_a, name_b)

    def merge_by_probability(self, on_merge: MergeCallback[Item] | None) -> None:
        """Merge the best pair of clusters until none reaches the threshold.

        The queue holds each cluster's best merge. Two sizes show whether an entry is outdated.
        """
        sizes = self._sizes
        queue: list[tuple[float, Item, Item, Item, Item, int, int]] = []

        def enqueue_best_merge(name: Item) -> None:
            if best := self._find_best_merge(name):
                score, other = best
                a, b = (name, other) if name < other else (other, name)
                heapq.heappush(queue, (score, a, b, name, other, sizes[name], sizes[other]))

        for name in sizes:
            enqueue_best_merge(name)
        while queue:
            score, a, b, name, other, size, other_size = heapq.heappop(queue)
            if sizes.get(name) != size:
                continue
            if sizes.get(other) == other_size:
                if on_merge:
                    on_merge(self.members[a], self.members[b], -score)
                name = self._merge_clusters(a, b)
            enqueue_best_merge(name)

    def _get_name(self, item: Item) -> Item:
        if item not in self._names:
            self._names[item], self._sizes[item], self.members[item] = item, 1, [item]
        return self._names[item]

    def _find_best_merge(self, name: Item) -> tuple[float, Item] | None:
        """Return the negated mean and the name of the best cluster that `name` may merge with."""
        sizes, size, threshold = self._sizes, self._sizes[name], self._threshold
        options = [
            (-mean, other)
            for other, total in self._sums[name].items()
            if (mean := total / (size * sizes[other])) >= threshold
        ]
        heapq.heapify(options)
        while options and self._has_conflict(name, options[0][1], -options[0][0]):
            heapq.heappop(options)
        return options[0] if options else None

    def _has_conflict(self, a: Item, b: Item, mean: float) -> bool:
        attributes, others = self._attributes[a], self._attributes[b]
        return any(
            attributes[key].isdisjoint(others[key])
            and mean < self._override_thresholds.get(key, inf)
            for key in attributes.keys() & others.keys()
        )

    def _merge_clusters(self, a: Item, b: Item) -> Item:
        """Merge two clusters, and return the name that remains: the larger one's."""
        if self._sizes[a] < self._sizes[b]:
            a, b = b, a
        self._sizes[a] += self._sizes.pop(b)
        self._names.update(dict.fromkeys(self.members[b], a))
        self.members[a] += self.members.pop(b)
        for key, values in self._attributes.pop(b, {}).items():
            self._attributes[a].setdefault(key, set()).update(values)
        sums = self._sums
        kept, removed = sums[a], sums.pop(b, {})
        kept.pop(b, None)
        removed.pop(a, None)
        for other, total in removed.items():
            other_sums = sums[other]
            del other_sums[b]
            kept[other] = other_sums[a] = kept.get(other, 0.0) + total
        return a
