"""Lin, Wei, Yang and Ying's proportional rates model, for recurrent events and costs."""

import numpy as np

from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.ridge import minimize_ridge
from evimart.stats.risk_sets import Increments, build_risk_sets
from evimart.stats.survival import SurvivalData


def fit_rates(
    design: DesignMatrix, time: np.ndarray, increments: Increments, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each patient's relative rate, and a row of their influences on each slope.

    Args:
        design: A few covariates.
        time: Each patient's follow-up time.
        increments: Positive amounts within that time.
        penalty: The ridge penalty, with amounts in the unit that gives them a Poisson variance.
    """
    never = np.zeros(len(time), bool)
    [sets] = build_risk_sets([SurvivalData.from_times(time, never, never)], increments.time)
    by_time = sets.sum_by_time(increments)
    totals = np.bincount(increments.rows, increments.amount, len(time))
    expected = sets.integrate(by_time / sets.at_risk)
    unit = max(((totals - expected) ** 2).sum() / totals.sum(), increments.amount.mean())

    def cumulant(predictor: np.ndarray) -> tuple[float, np.ndarray]:
        sizes = sets.sum_at_risk(risks := np.exp(predictor))
        return by_time @ np.log(sizes) / unit, risks * sets.integrate(by_time / sizes) / unit

    start, sums = np.zeros(design.column_count), design.sum_columns(totals / unit)
    coefficients = minimize_ridge(design, cumulant, sums, expected / unit, start + penalty, start)
    risks, columns = np.exp(design.predict(coefficients)), design.list_columns()
    steps = by_time / (sizes := sets.sum_at_risk(risks))
    expected = risks * sets.integrate(steps)
    means = np.array([sets.sum_at_risk(risks * column) / sizes for column in columns])
    information = columns * expected @ columns.T - means * by_time @ means.T
    scores = columns * (totals - expected) - [
        sets.sum_by_patient(increments, mean) - risks * sets.integrate(mean * steps)
        for mean in means
    ]
    return risks, np.linalg.solve(information + unit * penalty * np.eye(len(columns)), scores)
