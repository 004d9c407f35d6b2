"""Candidate pairs, with how far their terms overlap."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow as pa
from scipy import sparse

from evimart.parallel import map_parallel
from evimart.trials.linkage.arrays import MAX_THREADS, Floats, Integers, pack_sort_keys
from evimart.trials.linkage.candidates import select_candidates
from evimart.trials.linkage.terms import FIELDS, KEY, Terms

MAX_RANK = 20
DEFAULT_RANK = 25  # for any match beyond MAX_RANK


def build_candidate_pairs(
    articles: pa.Table, read_field: Callable[[str], pa.ChunkedArray]
) -> pa.Table:
    """Build one row per pair and one column a measure, null where an article lacks the field.

    Args:
        articles: `topic`, `year` and `is_new`, in order of `article`.
        read_field: Returns a column of `int_linkage__terms`, in the same order.
    """
    sizes = np.bincount(articles["topic"].to_numpy())
    terms = _weight_fields(read_field, np.repeat(sizes, sizes))
    a, b = select_candidates(
        sizes.tolist(),
        sparse.hstack(
            [terms[name].build_vectors(field.blocking_weight) for name, field in FIELDS.items()]
        ),
        terms["acronym"].incidence == KEY,
        articles["year"].to_numpy().astype(np.float32),
        articles["is_new"].to_numpy(),
    )
    columns: dict[str, Floats] = {}
    similarity = np.zeros(len(a), np.float32)
    for name, field in FIELDS.items():
        overlaps = terms.pop(name).compute_overlaps(a, b, {"cosine", *field.measures})
        columns |= {f"{name}_{measure}": overlaps[measure] for measure in field.measures}
        similarity += field.weight * np.fmax(overlaps["cosine"], 0) ** 2
    # Similarity is strongest evidence where nothing else in the search is as similar.
    ranked = {"likeness": similarity, "word_cosine": np.fmax(columns["word_cosine"], 0)}
    match_ranks = map_parallel(partial(_rank_matches, a, b), ranked.values(), MAX_THREADS)
    for name, ranks in zip(ranked, match_ranks, strict=True):
        ranks = np.log((DEFAULT_RANK + 1) / (ranks + 1))
        columns |= {f"{name}_worse_rank": ranks.min(0), f"{name}_better_rank": ranks.max(0)}
    nullable = {name: pa.array(values, from_pandas=True) for name, values in columns.items()}
    indices = np.arange(len(a), dtype=np.int32)
    return pa.table({"pair_index": indices, "article_a": a, "article_b": b, **nullable})


def _weight_fields(
    read_field: Callable[[str], pa.ChunkedArray], sizes: Integers
) -> dict[str, Terms]:
    fields = ((read_field(name), sizes, field.is_long) for name, field in FIELDS.items())
    terms = map_parallel(lambda arguments: Terms.from_lists(*arguments), fields, MAX_THREADS)
    return dict(zip(FIELDS, terms, strict=True))


def _rank_matches(a: Integers, b: Integers, values: Floats) -> Floats:
    """Rank each pair among the matches of `a`, and of `b`. Ties take the worst rank."""
    ordered = np.concatenate([pack_sort_keys(end, values) for end in (a, b)])
    ordered.sort()
    stops = np.searchsorted(ordered, np.arange(1, b.max(initial=-1) + 2, dtype=np.int64) << 32)
    min_keys = ordered[np.maximum(stops - MAX_RANK, 0)]
    ranks = np.full((2, len(a)), DEFAULT_RANK, np.float32)
    for end_ranks, end in zip(ranks, (a, b), strict=True):
        keys = pack_sort_keys(end, values)
        rows = np.flatnonzero((keys >= min_keys[end]) & (values > 0))
        end_ranks[rows] = np.minimum(
            stops[end[rows]] - np.searchsorted(ordered, keys[rows]), MAX_RANK
        )
    return ranks
