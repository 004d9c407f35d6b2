"""Articles' terms as sparse matrices with IDF weights, and measures of their overlap.

A join of pairs to their terms says the same in SQL, but takes ten times as long.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from evimart.trials.linkage.arrays import Flags, Floats, Integers, map_blocks


class Field(NamedTuple):
    weight: float  # in the overall similarity of two articles
    blocking_weight: float  # the same, in selecting candidate pairs
    measures: tuple[str, ...]  # properties of `_Overlap`; model files store their names
    is_long: bool = False  # its common terms count towards its norm, but are not compared


# Each is a column of `int_linkage__terms`.
FIELDS = {
    "word": Field(
        1, 1, ("cosine", "key_cosine", "key_evidence", "found", "mass", "key_mass"), is_long=True
    ),
    "phrase": Field(0.5, 0.5, ("cosine", "evidence", "key_evidence"), is_long=True),
    "acronym": Field(0.3, 0.3, ("cosine", "evidence", "found")),
    "number": Field(0.1, 0.1, ("evidence", "key_cosine", "key_evidence")),
    "date": Field(0.05, 0.1, ("cosine",)),
    "dose": Field(0.02, 0.02, ("cover",)),
    "drug": Field(0.05, 0.1, ("cosine", "key_cosine", "found")),
    "agent": Field(0, 0, ("fewer_unmatched", "more_unmatched", "key_cosine")),
    "place": Field(0.05, 0.1, ("cover",)),
    "subject": Field(0.05, 0.05, ("cosine",)),
    "affiliation": Field(0.1, 0.1, ("cosine",)),
    "surname": Field(0.3, 0.5, ("cosine", "cover")),
    "person": Field(0.6, 1, ("cosine",)),
}
KEY = 2  # stands for a key term in `Terms.incidence`, and 1 for any other
MASS_SCALE = 10
BLOCK_SIZE = 20_000  # pairs


@dataclass(frozen=True)
class Terms:
    """One field of every article."""

    incidence: sparse.csr_array  # articles by the terms that two or more hold
    evidence: Floats  # of each term: 1 / the number of other articles that hold it
    squared_idf: Floats  # each term's squared inverse document frequency
    norms: Floats  # of each article's IDF vector; NaN if it lacks the field
    key_norms: Floats
    key_counts: Integers

    @classmethod
    def from_lists(cls, lists: pa.ChunkedArray, search_sizes: Integers, is_long: bool) -> Terms:
        """Build from each article's `terms` and `keys`. No term may occur in two searches."""
        all_terms, keys = _build_incidence(lists)
        article_counts = np.maximum(np.bincount(all_terms.indices, minlength=all_terms.shape[1]), 1)
        sizes = all_terms.T @ search_sizes / article_counts
        squared_idf = np.log((sizes + 10) / article_counts) ** 2
        norms = [np.sqrt(matrix @ squared_idf) for matrix in (all_terms, keys)]
        if is_long:
            all_terms.data[(article_counts > np.maximum(100, sizes / 10))[all_terms.indices]] = 0
        shared = np.flatnonzero(article_counts > 1)
        incidence = all_terms.maximum(KEY * keys)[:, shared]
        all_norms, key_norms = np.where(norms, norms, np.nan)
        return cls(
            incidence,
            1 / (article_counts[shared] - 1),
            squared_idf[shared],
            all_norms,
            key_norms,
            keys.sum(axis=1),
        )

    def build_vectors(self, weight: float) -> sparse.csr_array:
        """Build rows whose dot products are `weight` times their cosines."""
        incidence = self.incidence
        weights = np.sqrt(weight * self.squared_idf, dtype=np.float32)[incidence.indices]
        weights /= np.repeat(self.norms.astype(np.float32), np.diff(incidence.indptr))
        return sparse.csr_array((weights, incidence.indices, incidence.indptr), incidence.shape)

    def compute_overlaps(
        self, a: Integers, b: Integers, measures: Iterable[str]
    ) -> dict[str, Floats]:
        """Compute the square root of each measure, which spreads out small overlaps."""
        columns: dict[str, Floats] = {measure: np.empty(len(a), np.float32) for measure in measures}

        def fill_block(rows: slice) -> None:
            overlap = _Overlap(self, a[rows], b[rows])
            for measure, values in columns.items():
                values[rows] = np.sqrt(getattr(overlap, measure))

        map_blocks(fill_block, len(a), BLOCK_SIZE)
        return columns


def _build_incidence(lists: pa.ChunkedArray) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Build the article-by-term matrices of all terms, and of key terms."""
    columns = lists.flatten()
    both = pa.chunked_array([part for column in columns for part in column.chunks], columns[0].type)
    # Arrow's dictionary_encode takes a gigabyte for the phrases of 100,000 articles.
    codes, terms = pd.factorize(pc.list_flatten(both).to_numpy())
    counts = pc.list_value_length(both).fill_null(0).to_numpy()
    starts = np.r_[0, counts].cumsum(dtype=np.int32)
    matrix = sparse.csr_array(
        (np.ones(len(codes), bool), codes.astype(np.int32), starts), (len(both), len(terms))
    )
    matrix.sum_duplicates()
    all_terms = matrix[: len(lists)].astype(np.int8)
    return all_terms, all_terms * matrix[len(lists) :]


class _Overlap:
    """The terms that pairs share. A term's evidence is 1 if no third article has it, else less."""

    def __init__(self, terms: Terms, a: Integers, b: Integers) -> None:
        self._terms, self._a, self._b = terms, a, b
        other = terms.incidence[b]
        other.data *= other.data  # so that a product tells whose key a term is
        shared = terms.incidence[a] * other
        self._codes, self._columns = shared.data, shared.indices
        self._rows = np.repeat(np.arange(len(a)), np.diff(shared.indptr))
        self._norms = terms.norms.take(a), terms.norms.take(b)

    @property
    def cosine(self) -> Floats:
        return self._weight / np.multiply(*self._norms)

    @property
    def mass(self) -> Floats:
        """The shared weight itself, which is small between generic texts however similar."""
        return np.log1p(self._weight / MASS_SCALE) ** 2

    @property
    def key_mass(self) -> Floats:
        return np.log1p(self._key_weight / MASS_SCALE) ** 2

    @property
    def cover(self) -> Floats:
        """How much of the shorter article's field the other holds."""
        return self._weight / np.minimum(*self._norms) ** 2

    @property
    def evidence(self) -> Floats:
        return self._mask_missing(self._sum_shared(self._terms.evidence))

    @property
    def key_cosine(self) -> Floats:
        return self._key_weight / np.multiply(*self._key_norms)

    @property
    def key_evidence(self) -> Floats:
        total = self._sum_shared(self._terms.evidence, self._codes > 1)
        return np.where(np.isnan(np.fmax(*self._key_norms)), np.nan, total)

    @property
    def found(self) -> Floats:
        """How much of one article's keys the other holds, whichever way round is more."""
        shares = (
            self._sum_shared(self._terms.squared_idf, is_key) / norms**2
            for is_key, norms in zip(self._is_key, self._key_norms, strict=True)
        )
        return self._mask_missing(np.fmax(*shares))

    @property
    def fewer_unmatched(self) -> Floats:
        """How many of one article's keys the other lacks, whichever way round is fewer."""
        return np.minimum(*self._unmatched_counts)

    @property
    def more_unmatched(self) -> Floats:
        return np.maximum(*self._unmatched_counts)

    @cached_property
    def _weight(self) -> Floats:
        return self._sum_shared(self._terms.squared_idf)

    @cached_property
    def _key_weight(self) -> Floats:
        return self._sum_shared(self._terms.squared_idf, self._codes == KEY**3)

    @cached_property
    def _key_norms(self) -> tuple[Floats, Floats]:
        return self._terms.key_norms.take(self._a), self._terms.key_norms.take(self._b)

    @cached_property
    def _is_key(self) -> tuple[Flags, Flags]:
        """Whether each shared term is a key of `a`, and of `b`."""
        return (self._codes == KEY) | (self._codes == KEY**3), self._codes >= KEY**2

    @cached_property
    def _unmatched_counts(self) -> list[Integers]:
        return [
            self._terms.key_counts.take(end) - np.bincount(self._rows[is_key], minlength=len(end))
            for end, is_key in zip((self._a, self._b), self._is_key, strict=True)
        ]

    def _mask_missing(self, values: Floats) -> Floats:
        return np.where(np.isnan(np.add(*self._norms)), np.nan, values)

    def _sum_shared(self, term_values: Floats, is_included: Flags | None = None) -> Floats:
        """Sum `term_values` over each pair's shared terms, or over those that `is_included`."""
        entries = slice(None) if is_included is None else np.flatnonzero(is_included)
        values = term_values.take(self._columns[entries])
        return np.bincount(self._rows[entries], values, len(self._a))
