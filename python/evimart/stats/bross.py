"""Bross's formula, by which the high-dimensional propensity score ranks covariates."""

from collections.abc import Sequence

import numpy as np

_CELL_CORRECTION = 0.1


def compute_log_bias(
    flags: Sequence[np.ndarray], treated: np.ndarray, is_event: np.ndarray
) -> np.ndarray:
    """Return the log of the factor by which ignoring each of `flags` would bias a risk ratio.

    If a cell of a flag's table with the outcome is empty, 0.1 is added to all four.

    Args:
        flags: A boolean array for each covariate.
        treated: Each patient's arm.
        is_event: Whether each patient had the outcome event.
    """
    cells = 2 * treated + is_event
    totals = np.bincount(cells, minlength=4).reshape(2, 2)
    counts = np.array([np.bincount(cells[flag], minlength=4) for flag in flags]).reshape(-1, 2, 2)
    prevalences = counts.sum(axis=2) / totals.sum(axis=1).clip(1)
    tables = np.array([totals.sum(axis=0) - counts.sum(axis=1), counts.sum(axis=1)], float)
    tables += _CELL_CORRECTION * (tables == 0).any(axis=(0, 2))[:, None]
    risks = tables[:, :, 1] / tables.sum(axis=2)
    comparator, treatment = np.log1p(prevalences.T * (risks[1] / risks[0] - 1))
    return treatment - comparator
