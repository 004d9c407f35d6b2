"""The published articles and pairs in memory, so that regrouping a few of them scans no table."""

import threading
from collections.abc import Collection
from functools import cached_property

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from evimart.trials.arrow_tables import iterate_rows
from evimart.trials.review.search_cache import SearchCache
from evimart.trials.studies.rules import Article

type ArticleMask = NDArray[np.bool_]

MIN_CACHED_PAIRS = 100_000  # fewer are loaded within a tenth of a second
_ARTICLES = f"""
    select
        {", ".join(Article._fields[:-1])}, study_id as previous_study_id, cluster_id,
        neighbourhood_id, is_confirmed, centrality, title, year, authors[:1] as authors,
        group_authors[:1] as group_authors, trial_probability, is_pooled, is_retracted,
        screening_decision, is_secondary_analysis, mentions_platform_trial, registrations
    from published.articles"""
_PAIRS = """
    with articles as materialized (from indices)
    select a.index as index_a, b.index as index_b, probability, reason
    from published.pairs
    inner join articles as a on article_id_a = a.id
    inner join articles as b on article_id_b = b.id"""


class SearchIndex:
    """What regrouping reads of `published.articles` and `published.pairs`.

    Each table is loaded on first use, by any thread, through a cursor of its own.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, cache: SearchCache) -> None:
        self._cache = cache
        self._article_cursor, self._pair_cursor = connection.cursor(), connection.cursor()
        self._article_lock, self._pair_lock = threading.Lock(), threading.Lock()
        self._articles: pa.Table | None = None
        self._pairs: pa.Table | None = None

    @property
    def articles(self) -> pa.Table:
        with self._article_lock:
            if self._articles is None:
                table = self._article_cursor.sql(_ARTICLES).to_arrow_table()
                self._articles = table.combine_chunks()
            return self._articles

    @cached_property
    def neighbourhood_ids(self) -> dict[str, int]:
        return dict(iterate_rows(self.articles, ("article_id", "neighbourhood_id")))

    def load_pairs(self) -> pa.Table:
        """Return every pair, with its articles' row indices in place of their ids."""
        with self._pair_lock:
            if self._pairs is None:
                self._pairs = self._cache.read_table("pairs") or self._query_pairs()
            return self._pairs

    def build_mask(self, neighbourhood_ids: Collection[int]) -> ArticleMask:
        """Return a mask that is true for the articles of `neighbourhood_ids`."""
        return np.isin(self.articles["neighbourhood_id"].to_numpy(), list(neighbourhood_ids))

    def select_pairs_within(self, mask: ArticleMask) -> pa.Table:
        """Select the pairs for which `mask` is true at both article indices."""
        a, b = self._get_pair_indices()
        rows = np.flatnonzero(mask.take(a))
        return self._take_pairs(rows[mask[b[rows]]])

    def select_incident_pairs(self, mask: ArticleMask) -> pa.Table:
        """Select the pairs for which `mask` is true at either article index."""
        a, b = self._get_pair_indices()
        return self._take_pairs(np.flatnonzero(mask.take(a) | mask.take(b)))

    def _query_pairs(self) -> pa.Table:
        ids = self.articles["article_id"]
        self._pair_cursor.register("indices", pa.table({"id": ids, "index": np.arange(len(ids))}))
        pairs = self._pair_cursor.sql(_PAIRS).to_arrow_table()
        reasons = pairs["reason"].dictionary_encode()
        pairs = pairs.drop_columns("reason").append_column("reason", reasons).combine_chunks()
        if len(pairs) >= MIN_CACHED_PAIRS:
            self._cache.write_table("pairs", pairs)
        return pairs

    def _get_pair_indices(self) -> list[NDArray[np.int64]]:
        return [self.load_pairs()[f"index_{side}"].to_numpy() for side in "ab"]

    def _take_pairs(self, rows: NDArray[np.int64]) -> pa.Table:
        pairs = self.load_pairs().take(rows)
        for side in "ab":
            article_ids = self.articles["article_id"].take(pairs[f"index_{side}"])
            pairs = pairs.append_column(f"article_id_{side}", article_ids)
        return pairs
