"""How far the removal of each single covariate would move the effect estimate."""

from itertools import groupby

import numpy as np
import pyarrow as pa

from evimart.responders.fitted import FittedStudy
from evimart.responders.tables.rows import BOOLEAN, DOUBLE, TEXT, build_from_rows
from evimart.responders.threads import limit_native_threads

_RIDGE = 1e-7  # for each unit of weight; makes the flags of all of a category's levels solvable

_COLUMNS = {
    **dict.fromkeys(("variable", "label"), TEXT),
    **dict.fromkeys(("difference", "ci_low", "ci_high", "shift"), DOUBLE),
    "may_follow_treatment": BOOLEAN,
}


@limit_native_threads()
def build_influence_table(fitted: FittedStudy | None) -> pa.Table:
    """Return a row for each variable, with the change in the difference if it were left out."""
    if not fitted:
        return build_from_rows(_COLUMNS, [])
    effect = fitted.get_pseudo_outcomes("all").estimate_effect("difference")
    low, high = effect.interval
    inverse_gram, coefficients = _fit_linear_model(fitted)
    rows = []
    columns = enumerate(fitted.patients.covariates, start=2)
    for variable, group in groupby(columns, lambda column: column[1].source):
        indices = [index for index, _ in group]
        # The omitted-variable formula gives the refitted model's coefficient without a refit.
        block = inverse_gram[np.ix_(indices, indices)]
        shift = -inverse_gram[0, indices] @ np.linalg.solve(block, coefficients[indices])
        rows.append(
            {
                "variable": variable.name,
                "label": variable.label,
                "difference": effect.to_natural_scale(),
                "ci_low": low,
                "ci_high": high,
                "shift": shift,
                # Covariates from claims end at day 0.
                "may_follow_treatment": bool(fitted.study.table),
            }
        )
    return build_from_rows(_COLUMNS, rows)


def _fit_linear_model(fitted: FittedStudy) -> tuple[np.ndarray, np.ndarray]:
    """Regress the outcome on treatment, an intercept and the covariates, in that order.

    Returns:
        The inverse of the Gram matrix, and the coefficients.
    """
    population = fitted.populations["all"]
    design, treated = population.design, population.treated
    weights = population.weights.outcome
    outcome = np.nan_to_num(population.outcome)
    outcome = outcome - np.average(outcome, weights=weights)
    indices = [0, *design.column_indices[: len(fitted.patients.covariates)]]
    by_treated, by_outcome = design.sum_columns(weights * np.array([treated, outcome]))[:, indices]
    gram = np.block(
        [
            [weights @ treated, by_treated],
            [by_treated[:, None], design.compute_gram(weights)[np.ix_(indices, indices)]],
        ]
    )
    inverse_gram = np.linalg.inv(gram + _RIDGE * weights.sum() * np.eye(len(gram)))
    return inverse_gram, inverse_gram @ np.r_[weights @ (treated * outcome), by_outcome]
