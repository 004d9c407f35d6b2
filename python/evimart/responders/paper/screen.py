"""The paper's choice of confounders, which are also its candidates for a score."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc, stdtr

from evimart.stats.design_matrix import DesignMatrix

_CONSTANT_SHARE = 0.99
_SIGNIFICANCE = 0.05
_MAX_CORRELATION = 0.99


class Screen:
    """Selects the columns that vary, predict the outcome and duplicate no earlier column.

    Args:
        columns: The covariates of all patients.
        rows: The indices of the patients to use.
        outcome: The outcome of each of `rows`.
    """

    def __init__(
        self, columns: Sequence[np.ndarray], rows: np.ndarray, outcome: np.ndarray
    ) -> None:
        self._columns, self._rows, self._outcome = columns, rows, outcome
        self._sparse_columns = [_split_mode(column.take(rows)) for column in columns]

    def select_columns(self, counts: np.ndarray | None = None) -> list[int]:
        """Return the indices of the columns that pass, in a resample if `counts` is given.

        Args:
            counts: How often each patient was drawn, indexed as the columns are.
        """
        counts = np.ones(len(self._rows)) if counts is None else counts[self._rows]
        if not counts.any():
            return []
        p_values = self._compute_p_values(counts)
        associated = [j for j, p in p_values.items() if p * len(p_values) < _SIGNIFICANCE]
        design = DesignMatrix.from_columns(
            [self._columns[j] for j in associated], self._rows[counts > 0]
        )
        products = compute_centred_gram(design, counts[counts > 0])
        variances = np.diag(products)
        is_duplicate = products**2 > _MAX_CORRELATION**2 * np.outer(variances, variances)
        selected: list[int] = []
        for index in range(len(associated)):
            if not is_duplicate[index, selected].any():
                selected.append(index)
        return [associated[index] for index in selected]

    def _compute_p_values(self, counts: np.ndarray) -> dict[int, float]:
        """Test each column that varies, from its correlation r with the outcome.

        For two flags chi-square is n r^2; otherwise t^2 is (n - 2) r^2 / (1 - r^2).
        """
        size = counts.sum()
        centred = self._outcome - counts @ self._outcome / size
        weighted, spread = counts * centred, counts @ centred**2
        is_binary, p_values = np.isin(self._outcome, (0, 1)).all(), {}
        for j, (mode, indices, values) in enumerate(self._sparse_columns):
            drawn = counts.take(indices)
            if size - drawn.sum() > _CONSTANT_SHARE * size:
                continue
            shifted = values - mode
            variation = drawn @ shifted**2 - (drawn @ shifted) ** 2 / size
            covariation = weighted.take(indices) @ shifted
            r_squared = np.clip(covariation**2 / (variation * spread or np.inf), 0, 1 - 1e-15)
            if is_binary and values.min() == values.max():
                p_values[j] = chdtrc(1, size * r_squared)
            else:
                t = np.sqrt((size - 2) * r_squared / (1 - r_squared))
                p_values[j] = 2 * stdtr(size - 2, -t)
        return p_values


def _split_mode(values: np.ndarray) -> tuple[np.float64, np.ndarray, np.ndarray]:
    """Return the value that nearly all rows share, if any, and the others with their indices."""
    # Such a value is the median of any twentieth of the rows.
    sample = np.sort(values[:: 20 if len(values) > 2_000 else 1], kind="stable")
    mode = sample[len(sample) // 2]
    indices = np.flatnonzero(values != mode).astype(np.int32)
    return np.float64(mode), indices, values[indices]


def compute_centred_gram(design: DesignMatrix, counts: np.ndarray) -> np.ndarray:
    """Return centred cross-products, in the order of the design's input columns."""
    gram = design.compute_gram(counts)
    return (gram - np.outer(gram[0], gram[0]) / gram[0, 0])[
        np.ix_(design.column_indices, design.column_indices)
    ]
