"""Labelled searches, as the dbt models that serve a search build them."""

from dataclasses import dataclass, replace
from functools import cached_property

import duckdb
import numpy as np
from numpy.typing import NDArray

from evimart.trials.linkage.arrays import Flags, Integers
from evimart.trials.linkage.evaluation import count_pairs
from evimart.trials.linkage.pairs import Pairs, load_pairs

FOLD_COUNT = 5


@dataclass(frozen=True)
class TrainingData:
    """Searches and their variants with fields hidden. Arrays have one entry an article."""

    pairs: Pairs
    aggregator_pairs: Pairs
    ids: NDArray[np.str_]
    searches: NDArray[np.str_]
    variants: NDArray[np.str_]
    fold_seed: int = 0  # any other value assigns the searches to folds at random

    @cached_property
    def is_evaluated(self) -> Flags:
        return (self.variants == "") & (self.pairs.registries > 0)

    @cached_property
    def has_abstracts(self) -> Flags:
        """Whether an article's search has any."""
        with_abstract = self.pairs.a[self.pairs.features["context_abstracts"] > 0]
        return np.isin(self.searches, self.searches[np.unique(with_abstract)])

    @cached_property
    def folds(self) -> Integers:
        """Each article's fold. Searches are assigned in serpentine order of their link counts."""
        link_counts, _ = count_pairs(self.pairs, self.is_evaluated)
        _, firsts, search = np.unique(self.searches, return_index=True, return_inverse=True)
        rank = np.argsort(np.argsort(-link_counts[self.pairs.topics[firsts]], kind="stable"))
        if self.fold_seed:
            strata = np.tile(np.arange(FOLD_COUNT), (len(rank), 1))
            shuffled = np.random.default_rng(self.fold_seed).permuted(strata, axis=1)
            return shuffled.ravel()[rank][search]
        phase = rank % (2 * FOLD_COUNT)
        return np.minimum(phase, 2 * FOLD_COUNT - 1 - phase)[search]

    def count_links(self, articles: Flags) -> int:
        return int(count_pairs(self.pairs, articles & self.is_evaluated)[0].sum())


def load_training_data(
    articles: duckdb.DuckDBPyRelation,
    features: duckdb.DuckDBPyRelation,
    aggregator_features: duckdb.DuckDBPyRelation,
) -> TrainingData:
    """Copy `int_linkage__articles` and both models' pair features into memory."""
    lazy_pairs = (load_pairs(articles, table) for table in (features, aggregator_features))
    default, aggregator = (replace(pairs, features=dict(pairs.features)) for pairs in lazy_pairs)
    table = articles.order("article").select("article_id", "search", "variant").to_arrow_table()
    ids, searches, variants = (np.array(column.to_pylist(), str) for column in table.columns)
    return TrainingData(default, aggregator, ids, searches, variants)
