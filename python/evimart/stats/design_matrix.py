"""A design matrix that keeps rare flags sparse."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csc_array, csr_array

_MAX_SPARSE_DENSITY = 0.1
_MIN_SPARSE_ROWS = 5_000
_BLOCK_ROWS = 2_000
_MIN_SAMPLE_ROWS, _SAMPLE_ROWS_PER_COLUMN = 4_000, 8


@dataclass(frozen=True)
class DesignMatrix:
    """Dense columns, the first of them an intercept, then sparse ones.

    `from_columns` standardises and reorders its input columns: `column_indices` gives the index of
    each here, and an original value is `centre + scale * value`.
    """

    dense: np.ndarray
    sparse: csr_array | None = None
    column_indices: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    centre: np.ndarray = field(default_factory=lambda: np.zeros(0))
    scale: np.ndarray = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def from_columns(cls, columns: Sequence[np.ndarray], rows: np.ndarray) -> DesignMatrix:
        """Build the matrix from the entries of each of `columns` at the indices `rows`."""
        row_count = len(rows)
        centre, scale = np.zeros(len(columns)), np.ones(len(columns))
        is_sparse = np.zeros(len(columns), bool)
        dense = np.empty((len(columns) + 1, row_count))  # rows that stay unwritten take no memory
        dense[0], dense_count, row_indices, entries = 1, 1, [], []
        for j, column in enumerate(columns):
            values = column.take(rows)
            if (
                row_count >= _MIN_SPARSE_ROWS
                and np.count_nonzero(values) < _MAX_SPARSE_DENSITY * row_count
            ):
                is_sparse[j] = True
                row_indices.append(np.flatnonzero(values != 0).astype(np.int32))
                nonzero = values[row_indices[-1]].astype(float)
                scale[j] = (
                    np.sqrt(nonzero @ nonzero / row_count - (nonzero.sum() / row_count) ** 2) or 1
                )
                entries.append(nonzero / scale[j])
            else:
                # The mean of a constant can be off by rounding error, which scaling amplifies.
                is_constant = values.min() == values.max()
                centre[j] = values[0] if is_constant else values.mean(dtype=float)
                centred = np.subtract(values, centre[j], out=dense[dense_count])
                scale[j] = np.sqrt(centred @ centred / row_count) or 1
                centred *= 1 / scale[j]
                dense_count += 1
        sparse = None
        if row_indices:
            starts = np.cumsum([0, *map(len, row_indices)])
            parts = (np.concatenate(entries), np.concatenate(row_indices), starts)
            sparse = csc_array(parts, shape=(row_count, len(row_indices))).tocsr()
        column_indices = 1 + np.argsort(np.argsort(is_sparse, kind="stable"))
        return cls(dense[:dense_count].T, sparse, column_indices, centre, scale)

    @property
    def column_count(self) -> int:
        return self.dense.shape[1] + (0 if self.sparse is None else self.sparse.shape[1])

    def take(self, rows: np.ndarray, dtype: type = np.float64) -> DesignMatrix:
        """Return the rows at the indices `rows`, with dense columns of the type `dtype`."""
        dense: np.ndarray = np.empty((self.dense.shape[1], len(rows)), dtype)
        for taken, column in zip(dense, self.dense.T, strict=True):
            taken[:] = column.take(rows)
        sparse = None if self.sparse is None else self.sparse[rows]
        return replace(self, dense=dense.T, sparse=sparse)

    def list_columns(self) -> np.ndarray:
        """Return a dense row for each column but the intercept."""
        return np.array([self.predict(unit) for unit in np.eye(self.column_count)[1:]])

    def square(self) -> DesignMatrix:
        sparse = None if self.sparse is None else self.sparse.power(2)
        return replace(self, dense=self.dense**2, sparse=sparse)

    def predict(self, coefficients: np.ndarray) -> np.ndarray:
        """Return X b."""
        dense_count = self.dense.shape[1]
        total = self._multiply(self.dense, coefficients[:dense_count])
        return total if self.sparse is None else total + self.sparse @ coefficients[dense_count:]

    def sum_columns(self, values: np.ndarray) -> np.ndarray:
        """Return v'X, for one vector or for each row of a matrix."""
        sums = self._multiply(values, self.dense)
        return sums if self.sparse is None else np.concatenate([sums, values @ self.sparse], -1)

    def compute_gram(self, weights: np.ndarray) -> np.ndarray:
        """Return X' diag(weights) X."""
        dense_count, root = self.dense.shape[1], np.sqrt(weights, dtype=self.dense.dtype)
        gram = np.zeros((self.column_count, self.column_count))
        for block in _split_rows(len(weights)):
            scaled = self.dense[block] * root[block, None]
            gram[:dense_count, :dense_count] += scaled.T @ scaled
            if self.sparse is not None:
                sparse = _scale_rows(self.sparse[block], root[block])
                gram[dense_count:, :dense_count] += sparse.T @ scaled
        if self.sparse is not None:
            gram[:dense_count, dense_count:] = gram[dense_count:, :dense_count].T
            weighted = _scale_rows(self.sparse, weights)
            gram[dense_count:, dense_count:] = (weighted.T.tocsr() @ self.sparse).toarray()
        return gram

    def estimate_gram(self, weights: np.ndarray) -> np.ndarray:
        """Estimate `compute_gram` from evenly spaced rows."""
        stride = len(weights) // max(_MIN_SAMPLE_ROWS, _SAMPLE_ROWS_PER_COLUMN * self.column_count)
        if stride < 2:
            return self.compute_gram(weights)
        rows = np.arange(0, len(weights), stride)
        gram = self.take(rows, self.dense.dtype.type).compute_gram(weights[rows] * stride)
        if self.sparse is not None:  # the sample can miss a rare flag
            indices = np.arange(self.dense.shape[1], self.column_count)
            gram[indices, indices] = gram[indices, indices].clip(weights @ self.sparse.power(2))
        return gram

    def _multiply(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Multiply in the precision of `dense`, which promotion would copy."""
        return np.matmul(left, right, dtype=self.dense.dtype).astype(float, copy=False)


def _scale_rows(matrix: csr_array, factors: np.ndarray) -> csr_array:
    entries = matrix.data * np.repeat(factors, np.diff(matrix.indptr))
    return csr_array((entries, matrix.indices, matrix.indptr), shape=matrix.shape)


def _split_rows(row_count: int) -> list[slice]:
    """Split the rows into blocks that fit in the CPU cache."""
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, row_count, _BLOCK_ROWS)]
