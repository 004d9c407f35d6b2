"""Choosing the pairs of records to compare."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from evimart.trials.duplicates.profile import Profile

WINDOW_SIZE = 30
_TITLE_PART_LETTERS = 15
# Each key with its window: a record is compared with so many before it, of those with its key.
_KEYS: tuple[tuple[Callable[[Profile], object], int], ...] = (
    (lambda p: p.pmid, WINDOW_SIZE),
    (lambda p: p.doi, WINDOW_SIZE),
    (lambda p: p.kind == "registry_entry" and p.numbers, WINDOW_SIZE),
    (lambda p: p.pages.first and (p.pages.first, p.letters), WINDOW_SIZE),
    (lambda p: p.letters or p.abstract, WINDOW_SIZE),
    (lambda p: p.volume and p.pages.first and (p.volume, p.pages.first), 10),
    (lambda p: p.pages.last and (p.pages, p.year), 5),
    (lambda p: p.letters[:_TITLE_PART_LETTERS], 3),
    (lambda p: p.letters and (p.letters[-2 * _TITLE_PART_LETTERS :], p.year), 3),
    (lambda p: p.authors and (p.authors[0][:4].lower(), p.year, p.journal[:1]), 3),
)


def generate_candidates(profiles: Sequence[Profile]) -> Iterator[tuple[int, int]]:
    """Yield the indices of records that share a key, the most reliable keys first.

    A pair may be yielded more than once.
    """
    sort_keys = [(p.letters, p.year or 0, p.volume, p.issue, p.pages, p.authors) for p in profiles]
    order = sorted(range(len(profiles)), key=sort_keys.__getitem__)
    for get_key, window_size in _KEYS:
        blocks: dict[object, list[int]] = defaultdict(list)
        for index in order:
            if key := get_key(profile := profiles[index]):
                block = blocks[profile.topic, key]
                for earlier in reversed(block[-window_size:]):
                    yield earlier, index
                block.append(index)
