"""Whether the effect changes with a score: the model g(E[Y^a]) = b0 + b1 a + b2 s + b3 a s."""

from dataclasses import dataclass

import numpy as np

from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.estimates import Estimate
from evimart.stats.glm import compute_influence, fit_glm
from evimart.stats.links import LINKS
from evimart.stats.options import MeasureName
from evimart.stats.pseudo_outcomes import MIN_OBSERVED_COUNT, PseudoOutcomes


@dataclass(frozen=True)
class Modification:
    """The fitted line of the effect against the score, on the scale of the link.

    Attributes:
        slope: b3.
        level: The effect at the mean score.
        center: The score at which the estimated effect is uncorrelated with `slope`.
        central_effect: The effect at `center`.
    """

    slope: Estimate
    level: float
    center: float
    central_effect: Estimate


def fit_modification(
    outcomes: PseudoOutcomes, score: np.ndarray, measure: MeasureName
) -> Modification | None:
    """Fit the model to weighted or doubly robust rows. Return None if it has no finite fit."""
    if any(
        observed.sum() < MIN_OBSERVED_COUNT or not np.ptp(score[observed])
        for observed in outcomes.observed
    ):
        return None
    link, design = LINKS[measure], DesignMatrix.from_columns([score], np.arange(len(score)))
    coefficients, influences = [], []
    for mass, total in zip(outcomes.mass, outcomes.total, strict=True):
        fit = fit_glm(design, link, mass, design.sum_columns(total))
        if not fit.is_finite:
            return None
        coefficients.append(fit.coefficients)
        influences.append([compute_influence(design, link, fit, mass, total, j) for j in (0, 1)])
    intercept, slope = coefficients[1] - coefficients[0]
    intercept_influence, slope_influence = np.subtract(influences[1], influences[0])
    error, centre, scale = np.linalg.norm(slope_influence), design.centre[0], design.scale[0]
    shift = -intercept_influence @ slope_influence / error**2 if error else 0.0
    central_error = np.linalg.norm(intercept_influence + shift * slope_influence)
    return Modification(
        Estimate(slope / scale, float(error / scale)),
        intercept + slope * (score.mean() - centre) / scale,
        centre + shift * scale,
        Estimate(intercept + slope * shift, float(central_error)),
    )
