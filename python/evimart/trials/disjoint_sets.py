"""Disjoint sets. SciPy's take half a second to import, and several times as long to query."""

from collections.abc import Hashable


class DisjointSets[T: Hashable]:
    """A partition in which an item that was never merged is a set of its own."""

    def __init__(self) -> None:
        self._roots: dict[T, T] = {}
        self._members: dict[T, list[T]] = {}

    def get_root(self, item: T) -> T:
        return self._roots.get(item, item)

    def get_members(self, item: T) -> list[T]:
        return self._members.get(self.get_root(item)) or [item]

    def are_connected(self, a: T, b: T) -> bool:
        return self._roots.get(a, a) == self._roots.get(b, b)

    def merge(self, a: T, b: T) -> T:
        """Merge the sets of `a` and `b`, and return the root: that of the larger, or of `a`."""
        kept, removed = sorted((self.get_members(a), self.get_members(b)), key=len, reverse=True)
        root = kept[0]
        if root != removed[0]:
            self._members.pop(removed[0], None)
            self._members[root] = kept
            kept += removed
            self._roots.update(dict.fromkeys(removed, root))
        return root
