"""Squares of the numeric covariates: arms with the same mean age may still differ in its spread."""

import numpy as np

from evimart.responders.patients.prepared import Patients

_MAX_SQUARES = 30
_MAX_Z = 3  # standard deviations: beyond this, one patient would dominate the square


def select_squares(patients: Patients) -> list[np.ndarray]:
    """Return the squares most associated with both treatment and outcome in the training rows."""
    rows = np.flatnonzero(patients.is_training & ~np.isnan(patients.outcome))
    targets = np.array([patients.treated[rows], patients.outcome[rows]])
    targets -= targets.mean(axis=1, keepdims=True)
    candidates = []
    for covariate in patients.covariates:
        if covariate.is_flag or not (spread := covariate.values[rows].std(dtype=float)):
            continue
        standard = (covariate.values - covariate.values[rows].mean(dtype=float)) / spread
        square = (standard.clip(-_MAX_Z, _MAX_Z) ** 2).astype(np.float32)
        # The covariate itself is balanced anyway, so only the rest of its square counts.
        line, curve = standard[rows], square[rows] - square[rows].mean(dtype=float)
        curve -= line * (line @ curve) / len(rows)
        candidates.append((abs(np.prod(targets @ curve)) / (curve @ curve or np.inf), square))
    return [square for _, square in sorted(candidates, key=lambda pair: -pair[0])[:_MAX_SQUARES]]
