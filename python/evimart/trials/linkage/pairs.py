"""Candidate pairs with their features and labels, as arrays."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import duckdb
import numpy as np

from evimart.io.sql import quote_identifier
from evimart.trials.linkage.arrays import Columns, Flags, Floats, Integers, select_rows

MAX_LOADED_PAIRS = 1_000_000  # their features take 360 MB
_KEY_COLUMNS = ("pair_index", "article_a", "article_b")


@dataclass(frozen=True)
class Pairs:
    """`a`, `b` and `features` have one entry a pair; the others, from `masking`, one an article."""

    a: Integers
    b: Integers
    features: Columns
    topics: Integers
    trials: Integers
    registries: Integers

    def restrict(self, articles: Flags) -> Pairs:
        """Keep the pairs whose two ends are both among `articles`."""
        rows = np.flatnonzero(articles[self.a] & articles[self.b])
        features = select_rows(self.features, rows)
        return replace(self, a=self.a[rows], b=self.b[rows], features=features)

    @cached_property
    def is_same(self) -> Flags:
        return self.trials[self.a] == self.trials[self.b]

    @cached_property
    def is_labelled(self) -> Flags:
        return self.is_same | (self.registries[self.a] & self.registries[self.b] > 0)


def load_pairs(articles: duckdb.DuckDBPyRelation, features: duckdb.DuckDBPyRelation) -> Pairs:
    """Load the pairs. Past `MAX_LOADED_PAIRS`, a feature is read each time that it is used.

    Args:
        articles: The rows of `int_linkage__articles`.
        features: A table, not a join, with one row per pair and `pair_index` counting from 0.
    """
    labels = articles.order("article").select("topic", "trial", "registries").fetchnumpy()
    expressions = {
        name: f"coalesce({quote_identifier(name)}::float, 'nan')"
        for name in features.columns
        if name not in _KEY_COLUMNS
    }
    reader = _ColumnReader(features)
    a, b = reader.read_columns(_KEY_COLUMNS[1:])
    columns: Columns = _LazyColumns(reader, expressions)
    if len(a) <= MAX_LOADED_PAIRS:
        columns = dict(zip(expressions, reader.read_columns(expressions.values()), strict=True))
    return Pairs(a, b, columns, *map(np.asarray, labels.values()))


class _ColumnReader:
    """Reads a table's columns in order of `pair_index`. Every plain scan has the same row order."""

    def __init__(self, table: duckdb.DuckDBPyRelation) -> None:
        self._table = table
        indices = table.select("pair_index").to_arrow_table()[0].to_numpy()
        self._rows = np.empty(len(indices), np.intp)
        self._rows[indices] = np.arange(len(indices))

    def read_columns(self, expressions: Iterable[str]) -> Iterator[np.ndarray]:
        for column in self._table.select(", ".join(expressions)).to_arrow_table().columns:
            yield column.to_numpy().take(self._rows)


class _LazyColumns(Mapping[str, Floats]):
    def __init__(self, reader: _ColumnReader, expressions: dict[str, str]) -> None:
        self._reader, self._expressions = reader, expressions

    def __getitem__(self, name: str) -> Floats:
        return next(self._reader.read_columns([self._expressions[name]]))

    def __iter__(self) -> Iterator[str]:
        return iter(self._expressions)

    def __len__(self) -> int:
        return len(self._expressions)
