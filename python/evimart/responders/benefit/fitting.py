"""Fitting a score of baseline risk, a score of relative effect, and the formula that joins them.

A flexible model gives each training patient's expected outcome under both arms. The two scores
approximate its baseline and its effect on the link scale. They are rounded to whole points, and
the formula is then fitted to the points, so that predictions follow from the points exactly.
"""

from typing import Literal

import numpy as np
lazy from scipy.optimize import least_squares

from evimart.responders.benefit.model import INVERSE_LINKS, BenefitScore, LinkName, OutcomeFormula
from evimart.responders.nuisance import Nuisance
from evimart.responders.orthogonal.effect_model import EffectModel
from evimart.responders.orthogonal.pseudo_outcomes import Effect, apply_link, clip_means
from evimart.responders.orthogonal.sparse_score import fit_sparse_score
from evimart.responders.terms import PointsCard, Score

# Looser than a verdict's level: omitting a true modifier costs more than a shrunk false one.
_SIGNIFICANCE_LEVEL = 0.2
_CRITICAL_Z = 1.28  # one-sided, at 10%
# Where the risk points and the effect terms could both explain an effect, the terms do.
_RISK_PENALTY = 0.01
_LINK_NAMES: dict[Effect, LinkName] = {
    "odds_ratio": "logit",
    "hazard_ratio": "cloglog",
    "ratio": "log",
    "difference": "identity",
}


def fit_benefit(model: EffectModel, direction: Literal[-1, 1] = 1) -> BenefitScore:
    """Fit the two scores and their formula.

    Args:
        model: The effects. For a binary outcome its scale is the odds ratio or the hazard ratio,
            which keep both risks between 0 and 1.
        direction: 1 if a higher outcome is better, as it is for success; otherwise -1.
    """
    sample, has_modifiers = model.sample, model.p_value <= _SIGNIFICANCE_LEVEL
    effects = np.full(len(sample), model.pseudo_outcomes.compute_mean())
    if has_modifiers:
        effects = model.predict_sample()
    # The outcome model is most precise at the mix of arms that each patient's peers received.
    (comparator, treated), _ = apply_link(clip_means(sample, model.effect), model.effect)
    baseline = comparator + sample.nuisance.propensity * (treated - comparator - effects)
    if sample.is_binary:  # predict failure, whose link is minus that of success
        baseline, effects, direction = -baseline, -effects, -1
    link = _LINK_NAMES[model.effect]
    invert, x = INVERSE_LINKS[link], sample.x

    risk = PointsCard()
    if is_baseline_predictable(model.data.treated, model.data.outcome, model.data.nuisance):
        importance = np.sqrt(sample.nuisance.outcome_evidence)
        score = fit_sparse_score(
            x, sample.basis, -direction * baseline, importance, model.max_terms, merge_flags=True
        )
        risk = PointsCard.from_score(score, x)
    risk_points = risk.score.predict(x)
    intercept, slope = _fit_predictor(link, [risk_points], baseline, 0.0, invert(baseline))

    # The effect's parameters are fitted to the absolute gain, so that it is calibrated even though
    # the risk score omits some of the baseline.
    offset = intercept + slope * risk_points
    target = invert(offset) + invert(baseline + effects) - invert(baseline)
    effect = PointsCard()
    if has_modifiers:
        terms = model.fit_score(with_indices=False).terms
        regressors = [risk_points, *(term.evaluate(x) for term in terms)]
        coefficients = _fit_predictor(link, regressors, effects, offset, target, _RISK_PENALTY)[2:]
        effect = PointsCard.from_score(Score(terms, tuple(direction * c for c in coefficients)), x)
    regressors = [risk_points, effect.score.predict(x)]
    parameters = _fit_predictor(link, regressors, effects, offset, target, _RISK_PENALTY)
    return BenefitScore(
        risk, effect, OutcomeFormula(link, direction, intercept, slope, *parameters)
    )


def is_baseline_predictable(treated: np.ndarray, outcome: np.ndarray, nuisance: Nuisance) -> bool:
    """Test whether the comparator arm's outcomes correlate with their out-of-fold predictions."""
    values = np.array([nuisance.if_comparator, outcome])[:, ~treated]
    products = np.prod(values - values.mean(axis=1, keepdims=True), axis=0)
    return bool(products.sum() > _CRITICAL_Z * np.linalg.norm(products))


def _fit_predictor(
    link: LinkName,
    regressors: list[np.ndarray],
    start: np.ndarray,
    offset: np.ndarray | float,
    target: np.ndarray,
    penalty: float = 0.0,
) -> list[float]:
    """Fit an intercept and a slope for each of `regressors`, by least squares on `target`.

    Args:
        link: The link whose inverse maps the predictor to the scale of `target`.
        regressors: A constant one gets the slope 0.
        start: A predictor whose linear fit is the initial value.
        offset: Added to the predictor.
        target: The mean to approximate.
        penalty: The ridge penalty on the first slope, relative to the information in the data.
    """
    values = np.array(regressors)
    if link == "identity" and not np.ptp(start):  # rounding error must not give it a slope
        return [float(start[0]), *[0.0] * len(values)]
    varies = np.ptp(values, axis=1) > 0
    centres, scales = values[varies].mean(axis=1), values[varies].std(axis=1)
    design = np.column_stack([np.ones(len(target)), (values[varies].T - centres) / scales])
    ridge = np.sqrt(penalty * len(target)) * varies[0] * (np.arange(design.shape[1]) == 1)
    coefficients = np.linalg.lstsq(np.vstack([design, ridge]), np.r_[start, 0], rcond=1e-6)[0]
    if link != "identity":
        invert = INVERSE_LINKS[link]
        unit = np.sqrt(np.mean((invert(offset + start + 0.5) - invert(offset + start - 0.5)) ** 2))

        def compute_residuals(beta: np.ndarray) -> np.ndarray:
            return np.r_[(invert(offset + design @ beta) - target) / unit, ridge @ beta]

        with np.errstate(over="ignore"):
            coefficients = least_squares(compute_residuals, coefficients).x
    slopes = np.zeros(len(values))
    slopes[varies] = coefficients[1:] / scales
    return [float(coefficients[0] - slopes[varies] @ centres), *slopes.tolist()]
