"""The few numeric covariates that together predict a target best.

Two harmless-looking columns can encode follow-up or the outcome: age at entry and at exit, or a
baseline value and its change. Neither need correlate with the target, so all pairs are searched.
"""

from dataclasses import dataclass

import numpy as np

from evimart.responders.patients.covariates import Covariate

SAMPLE_SIZE = 4_000
_MAX_COLUMNS = 8
_MIN_ROWS_PER_COLUMN = 15
_MIN_GAIN = 0.25  # the share of the residual variance that a further column must explain
_RIDGE = 1e-7  # keeps copies of one column solvable


@dataclass(frozen=True)
class Combination:
    """A linear predictor for every patient. The first of `names` correlates most on its own."""

    names: list[str]
    values: np.ndarray


def fit_combination(
    covariates: list[Covariate], rows: np.ndarray, target: np.ndarray
) -> Combination | None:
    """Fit least squares on the best pair of `covariates`, and on any that then add much.

    Args:
        covariates: The candidates. Flags are ignored.
        rows: The indices of the patients to fit on, of whom the first `SAMPLE_SIZE` are used.
        target: A value for every patient.
    """
    rows = rows[:SAMPLE_SIZE]
    numeric = [c for c in covariates if not c.is_flag and len(rows) and np.ptp(c.values[rows])]
    max_count = min(len(rows) // _MIN_ROWS_PER_COLUMN, len(numeric), _MAX_COLUMNS)
    if max_count < 2 or not np.ptp(target[rows]):
        return None
    sample = np.array([*(covariate.values[rows] for covariate in numeric), target[rows]], float)
    correlations = np.corrcoef(sample)
    gram, slopes = correlations[:-1, :-1] + _RIDGE * np.eye(len(numeric)), correlations[-1, :-1]
    partial = (slopes - gram * slopes[:, None]) ** 2 / (1 - gram**2).clip(_RIDGE)
    np.fill_diagonal(partial, -np.inf)
    selected = list(np.unravel_index((partial + slopes[:, None] ** 2).argmax(), partial.shape))
    while True:
        projection = np.linalg.solve(gram[np.ix_(selected, selected)], gram[selected])
        variances = np.diag(gram) - (projection * gram[selected]).sum(axis=0)
        gains = (slopes - slopes[selected] @ projection) ** 2 / variances.clip(_RIDGE)
        beta = np.linalg.solve(gram[np.ix_(selected, selected)], slopes[selected])
        if len(selected) == max_count or gains.max() < _MIN_GAIN * (1 - beta @ slopes[selected]):
            break
        selected.append(gains.argmax())
    means, deviations = sample.mean(axis=1), sample.std(axis=1)
    scores = np.array([(numeric[j].values - means[j]) / deviations[j] for j in selected])
    names = [numeric[j].source.name for j in sorted(selected, key=lambda j: -abs(slopes[j]))]
    return Combination(list(dict.fromkeys(names)), means[-1] + deviations[-1] * beta @ scores)
