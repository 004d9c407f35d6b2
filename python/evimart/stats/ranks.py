"""Rank statistics that compare the values of two groups."""

import numpy as np


def compute_ranks(values: np.ndarray) -> np.ndarray:
    """Return midranks that count from 0.5."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[codes]


def compute_auc(values: np.ndarray, flags: np.ndarray) -> float:
    """Return the probability that a value where `flags` is true exceeds one where it is false."""
    return 0.5 + (compute_ranks(values)[flags].mean() - len(values) / 2) / (~flags).sum()


def compute_rank_z(values: np.ndarray, flags: np.ndarray) -> float:
    """Return the rank-sum statistic, which is positive if `values` are higher where `flags` is."""
    if values.min() == values.max() or flags.all() or not flags.any():
        return 0.0
    return np.corrcoef(compute_ranks(values), flags)[0, 1] * np.sqrt(len(values))
