"""Ridge-penalised fits of many coefficients, by L-BFGS with an estimated Hessian.

An exact Hessian costs as much as dozens of gradients. One from a sample of the rows, used as a
preconditioner, gives convergence in about ten.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, solve_triangular
lazy from scipy.optimize import minimize

from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.links import Link

_TOLERANCE = 0.003  # of each coefficient, in standard errors
_JITTER = 1e-5  # keeps the preconditioner positive definite if columns are collinear
_MAX_PREDICTOR = 50
_SEPARATED_DEVIATION = 10  # of the predictor: the data are separated, and iteration stops

type Cumulant = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""From the linear predictor to a convex function of it, and that function's gradient."""


def minimize_ridge(
    design: DesignMatrix,
    cumulant: Cumulant,
    totals: np.ndarray,
    curvature: np.ndarray,
    penalty: np.ndarray,
    start: np.ndarray,
    prior_mean: np.ndarray | float = 0.0,
) -> np.ndarray:
    """Return the b that minimises cumulant(X b) - totals'b + penalty'(b - prior_mean)^2 / 2.

    Args:
        design: X.
        cumulant: On the scale of a log likelihood.
        totals: X' times the weighted outcomes, or the target moments for balancing.
        curvature: About the second derivative of `cumulant` in each row's predictor.
        penalty: The ridge penalty of each coefficient.
        start: The initial coefficients.
        prior_mean: The values that `penalty` shrinks the coefficients towards.
    """
    hessian = design.estimate_gram(curvature)
    hessian[np.diag_indices_from(hessian)] += penalty + _JITTER * (1 + np.diag(hessian))
    root = cholesky(hessian, overwrite_a=True, check_finite=False)
    deviations = []

    def evaluate(beta: np.ndarray) -> tuple[float, np.ndarray]:
        beta = beta.astype(design.dense.dtype).astype(float)  # so that every term sees one value
        predictor = design.predict(beta)
        clipped = predictor.clip(-_MAX_PREDICTOR, _MAX_PREDICTOR)
        deviations.append(clipped.std())
        value, slopes = cumulant(clipped)
        value += slopes @ (predictor - clipped)
        shrinkage = penalty * (beta - prior_mean)
        gradient = design.sum_columns(slopes) - totals + shrinkage
        loss = value - totals @ beta + shrinkage @ (beta - prior_mean) / 2
        return loss, solve_triangular(root, gradient, trans="T", check_finite=False)

    initial_loss, initial_gradient = evaluate(start)
    # L-BFGS-B's first step has length 1, which in this unit is a Newton step.
    unit = float(np.linalg.norm(initial_gradient)) or 1.0

    def to_coefficients(step: np.ndarray) -> np.ndarray:
        return start + solve_triangular(root, unit * step, check_finite=False)

    def evaluate_step(step: np.ndarray) -> tuple[float, np.ndarray]:
        if not step.any():
            return 0.0, initial_gradient / unit
        loss, gradient = evaluate(to_coefficients(step))
        return (loss - initial_loss) / unit**2, gradient / unit

    def stop_if_separated(_: np.ndarray) -> None:
        if deviations[-1] > _SEPARATED_DEVIATION:
            raise StopIteration

    fit = minimize(
        evaluate_step,
        np.zeros(len(start)),
        jac=True,
        method="L-BFGS-B",
        callback=stop_if_separated,
        options={"gtol": _TOLERANCE / unit, "ftol": (_TOLERANCE / unit) ** 2, "maxcor": 20},
    )
    return to_coefficients(fit.x)


def fit_ridge_glm(
    design: DesignMatrix, link: Link, weights: np.ndarray, totals: np.ndarray, penalty: np.ndarray
) -> np.ndarray:
    """Return the coefficients of `fit_glm` with these arguments, to a fraction of their error."""
    start = np.zeros(design.column_count)
    start[0] = link.apply(mean := totals[0] / weights.sum())

    def cumulant(predictor: np.ndarray) -> tuple[float, np.ndarray]:
        return weights @ link.cumulant(predictor), weights * link.mean(predictor)

    return minimize_ridge(design, cumulant, totals, weights * link.variance(mean), penalty, start)
