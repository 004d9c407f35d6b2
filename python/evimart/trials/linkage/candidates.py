"""Blocking: selecting the pairs of articles to score, without enumerating all pairs."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from evimart.trials.linkage.arrays import Flags, Floats, Integers, map_blocks, pack_sort_keys

MIN_PAIRS = 90_000  # so a search of up to 425 articles has every pair scored
PAIRS_PER_ARTICLE = 60  # on average: dense topics get more
MAX_PAIRS = 5_000_000  # bounds memory, unless that leaves articles under MIN_NEIGHBOURS
MIN_NEIGHBOURS = 30
# An article queries with its highest-weighted terms, and a term retrieves the articles in which
# its weight is highest. So time is linear in the number of articles.
QUERY_TERMS = 60
MAX_POSTINGS = 200
PROPAGATING_NEIGHBOURS = 10
YEAR_SCALE = 8  # a gap of this many years divides similarity by nearly e
DEFAULT_YEAR_GAP = 2
MAX_ARTICLES_PER_NAME = 200  # more articles than this don't report one trial
UPDATE_SCOPE = 2  # times the usual number of matches, since a match isn't always mutual
BLOCK_SIZE = 500


def select_candidates(
    search_sizes: Sequence[int],
    vectors: sparse.csr_array,
    names: sparse.csr_array,
    years: Floats,
    is_new: Flags,
) -> Integers:
    """Return the sorted pairs a < b, as two rows, that are similar or name the same trial.

    Args:
        search_sizes: The article count of each search. Their rows are consecutive, and no pair
            spans two searches.
        vectors: One row per article. Dot products are similarities.
        names: Which articles give which trial names.
        years: Publication years, or NaN.
        is_new: The articles whose pairs are needed. Their partners get their own best pairs too,
            which the ranks and the second pass compare them with.
    """
    names = names[:, np.flatnonzero((names > 0).sum(axis=0) <= MAX_ARTICLES_PER_NAME)]
    parts = [np.empty((2, 0), np.int32)]
    for start, size in zip(np.cumsum(search_sizes) - search_sizes, search_sizes, strict=True):
        budget = min(max(PAIRS_PER_ARTICLE * size, MIN_PAIRS), MAX_PAIRS)
        neighbour_count, rows = max(budget // size, MIN_NEIGHBOURS), slice(start, start + size)
        if size - 1 <= 2 * neighbour_count:
            pairs = np.triu_indices(size, 1)
        else:
            index, same_name = _Index(vectors[rows], years[rows]), names[rows] @ names[rows].T
            if is_new[rows].all():
                selected = _select_neighbours(index, neighbour_count) + same_name
            else:
                selected = _select_for_update(index, neighbour_count, same_name, is_new[rows])
            pairs = sparse.triu(selected + selected.T, 1, "csr").tocoo().coords
        parts.append(np.array(pairs, np.int32) + np.int32(start))
    return np.hstack(parts)


class _Index:
    """An inverted index of one search's articles."""

    def __init__(self, vectors: sparse.csr_array, years: Floats) -> None:
        self.size = len(years)
        self._vectors = vectors
        distinct_years, self._year_codes = np.unique(years, return_inverse=True)
        gaps = np.nan_to_num(
            np.subtract.outer(distinct_years, distinct_years), nan=DEFAULT_YEAR_GAP
        )
        self._year_weights = 0.1 + 0.9 * np.exp(abs(gaps) / -YEAR_SCALE)
        self._postings = keep_largest(vectors.T.tocsr(), MAX_POSTINGS)

    def find_matches(self, is_queried: Flags, count: int) -> sparse.csr_array:
        """Compute the symmetric similarity of each queried article and its `count` best matches."""
        codes, weights = self._year_codes, self._year_weights

        def query_block(rows: slice) -> sparse.csr_array:
            queries = _mask_rows(self._vectors[rows], is_queried[rows])
            scores = keep_largest(queries, QUERY_TERMS) @ self._postings
            cells = np.repeat(codes[rows] * len(weights), np.diff(scores.indptr))
            cells += codes.take(scores.indices)
            scores.data *= weights.take(cells)
            return keep_largest(scores, count + 1)

        similarity = sparse.vstack(map_blocks(query_block, self.size, BLOCK_SIZE))
        upper = sparse.triu(similarity.maximum(similarity.T), 1, "csr")
        return upper + upper.T


def _select_neighbours(index: _Index, count: int) -> sparse.csr_array:
    """Keep `count` pairs an article on average."""
    every_article = np.ones(index.size, bool)
    scores = _propagate(index.find_matches(every_article, count), every_article, 4 * count)
    excess = scores.nnz - 2 * count * index.size  # a pair is in both its articles' rows
    cutoff = np.partition(scores.data, excess)[excess] if excess > 0 else 0
    return (scores > cutoff) + (keep_largest(scores, MIN_NEIGHBOURS) > 0)


def _select_for_update(
    index: _Index, count: int, same_name: sparse.csr_array, is_new: Flags
) -> sparse.csr_array:
    """Pair each new article with its best matches, and each of those with its own."""
    matches = index.find_matches(is_new, UPDATE_SCOPE * count) + same_name
    new_pairs = _mask_rows(matches, is_new) > 0
    is_in_scope = is_new | (new_pairs.sum(axis=0) > 0)
    return new_pairs + (_propagate(index.find_matches(is_in_scope, count), is_in_scope, count) > 0)


def _propagate(similarity: sparse.csr_array, is_queried: Flags, count: int) -> sparse.csr_array:
    """Propagate similarity one step, and keep the `count` best scores of each queried article.

    Two reports of a trial may share little, yet each resemble a third.
    """
    nearest = keep_largest(similarity, PROPAGATING_NEIGHBOURS)
    nearest.data /= np.repeat(nearest.sum(axis=1), np.diff(nearest.indptr))
    transposed = nearest.T.tocsr()

    def propagate_block(rows: slice) -> sparse.csr_array:
        direct, near = (_mask_rows(m[rows], is_queried[rows]) for m in (similarity, nearest))
        return keep_largest(direct + near @ similarity + direct @ transposed, count)

    return sparse.vstack(map_blocks(propagate_block, len(is_queried), BLOCK_SIZE))


def _mask_rows(matrix: sparse.csr_array, is_kept: Flags) -> sparse.csr_array:
    """Empty the rows of `matrix` that are not `is_kept`."""
    counts = np.diff(matrix.indptr)
    entries = np.repeat(is_kept, counts)
    offsets = np.r_[0, counts * is_kept].cumsum(dtype=matrix.indptr.dtype)
    return sparse.csr_array((matrix.data[entries], matrix.indices[entries], offsets), matrix.shape)


def keep_largest(scores: sparse.csr_array, count: int) -> sparse.csr_array:
    """Keep the `count` largest positive entries of each row. Lower column indices win ties."""
    values, offsets = scores.data, scores.indptr
    lengths = np.diff(offsets)
    cutoffs = np.zeros(len(lengths), values.dtype)
    long_rows = np.flatnonzero(lengths > count)
    # The loop holds the GIL, so it finds only the largest entry that each row drops.
    cutoffs[long_rows] = [
        np.partition(values[start:stop], -count - 1)[-count - 1]
        for start, stop in offsets[np.c_[long_rows, long_rows + 1]].tolist()
    ]
    kept = np.flatnonzero((values >= np.repeat(cutoffs, lengths)) & (values > 0))
    kept_counts = np.diff(np.searchsorted(kept, offsets))
    rows = np.repeat(np.arange(len(lengths), dtype=np.int32), kept_counts)
    tied = np.flatnonzero(values[kept] == cutoffs[rows])
    tied = tied[np.argsort(pack_sort_keys(rows[tied], scores.indices[kept[tied]].astype(np.int32)))]
    later_tie_counts = np.searchsorted(rows[tied], rows[tied], "right") - 1 - np.arange(len(tied))
    kept = np.delete(kept, tied[later_tie_counts < kept_counts[rows[tied]] - count])
    offsets = np.searchsorted(kept, offsets).astype(offsets.dtype)
    return sparse.csr_array((values[kept], scores.indices[kept], offsets), scores.shape)
