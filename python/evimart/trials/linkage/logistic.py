"""Logistic models on named columns that may have missing values, stored as plain data."""

import numpy as np
from pydantic import BaseModel, FiniteFloat

from evimart.trials.linkage.arrays import Columns, Flags, Floats
lazy from evimart.stats.design_matrix import DesignMatrix
lazy from evimart.stats.glm import fit_glm
lazy from evimart.stats.links import LOGIT

_TOLERANCE = 1e-4  # on the logit scale


class Logistic(BaseModel):
    """log odds = intercept + the sum of weight * value, or of `when_missing` where it is null."""

    intercept: FiniteFloat = 0.0
    weights: dict[str, FiniteFloat] = {}
    when_missing: dict[str, FiniteFloat] = {}

    def predict_logits(self, columns: Columns) -> Floats:
        total = np.full(len(next(iter(columns.values()))), self.intercept, np.float32)
        for name, weight in self.weights.items():
            missing_logit = self.when_missing.get(name, 0.0)
            if weight or missing_logit:  # columns may be loaded lazily
                values = columns[name]
                total += np.where(np.isnan(values), missing_logit, weight * values)
        return total


def fit_logistic(
    columns: Columns,
    outcome: Flags,
    weights: Floats,
    penalty: float,
    prior: Logistic | None = None,
    monotone: frozenset[str] = frozenset(),
) -> Logistic:
    """Minimise weighted log loss + penalty / 2 * |coefficients - prior|^2, intercept included.

    Args:
        columns: The features, with NaN for a missing value.
        outcome: Whether each pair reports one trial.
        weights: A weight for each row.
        penalty: The precision of the prior.
        prior: The mean of the prior. The default is all zeros.
        monotone: Columns that are 0 for a mismatch and may only raise the odds. A missing value
            is worth between a mismatch and half a match, so that it is never itself evidence.
    """
    prior = prior or Logistic()
    names = list(columns)
    incomplete = [name for name in names if np.isnan(columns[name]).any()]
    design: np.ndarray = np.array(
        [np.ones(len(outcome))]
        + [np.nan_to_num(columns[name]) for name in names]
        + [np.isnan(columns[name]) for name in incomplete]
    )
    prior_mean = np.array(
        [prior.intercept]
        + [prior.weights.get(name, 0.0) for name in names]
        + [prior.when_missing.get(name, 0.0) for name in incomplete]
    )
    # With weight = free part + 2 * when_missing, that range needs only lower bounds.
    transform = np.eye(len(prior_mean))
    for index, name in enumerate(incomplete, 1 + len(names)):
        if name in monotone:
            transform[1 + names.index(name), index] = 2
            design[index] += 2 * design[1 + names.index(name)]
    prior_mean = np.linalg.solve(transform, prior_mean)
    fit = fit_glm(
        DesignMatrix(design.T),
        LOGIT,
        weights.astype(float),
        design @ (weights * outcome),
        start=prior_mean,
        penalty=np.full(len(prior_mean), penalty),
        prior_mean=prior_mean,
        lower_bounds=np.where([n in monotone for n in ("", *names, *incomplete)], 0, -np.inf),
        tolerance=_TOLERANCE,
    )
    intercept, *coefficients = ((transform @ fit.coefficients).round(4) + 0.0).tolist()
    missing_logits = dict(zip(incomplete, coefficients[len(names) :], strict=True))
    return Logistic(
        intercept=intercept,
        weights=dict(zip(names, coefficients[: len(names)], strict=True)),
        when_missing=prior.when_missing | missing_logits,
    )
