"""From a patient's risk points and effect points to the outcome predicted under each arm."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit

from evimart.responders.terms import PointsCard, format_double

type LinkName = Literal["logit", "cloglog", "log", "identity"]

INVERSE_LINKS: dict[LinkName, Callable[[np.ndarray], np.ndarray]] = {
    "logit": expit,
    "cloglog": lambda predictor: -np.expm1(-np.exp(np.minimum(predictor, 50))),
    "log": np.exp,
    "identity": np.asarray,
}
_INVERSE_LINK_SQL: dict[LinkName, str] = {
    "logit": "1 / (1 + exp(-({})))",
    "cloglog": "(1 - exp(-exp({})))",
    "log": "exp({})",
    "identity": "({})",
}


@dataclass(frozen=True)
class Prediction:
    """The risk of failure, or the mean of a numeric outcome, and the gain from treatment."""

    comparator: np.ndarray
    treated: np.ndarray
    gain: np.ndarray


@dataclass(frozen=True)
class OutcomeFormula:
    """With R risk points, E effect points and g the link:

    g(comparator) = risk_intercept + risk_slope R
    g(treated) = g(comparator) + effect_intercept + effect_risk_slope R + effect_slope E
    gain = direction (treated - comparator)
    """

    link: LinkName
    direction: Literal[-1, 1]
    risk_intercept: float = 0.0
    risk_slope: float = 0.0
    effect_intercept: float = 0.0
    effect_risk_slope: float = 0.0
    effect_slope: float = 0.0

    def predict(self, risk_points: np.ndarray, effect_points: np.ndarray) -> Prediction:
        baseline = self.risk_intercept + self.risk_slope * risk_points
        effect = self.effect_intercept + self.effect_risk_slope * risk_points
        effect = effect + self.effect_slope * effect_points
        comparator, treated = INVERSE_LINKS[self.link](np.array([baseline, baseline + effect]))
        # Subtraction would turn a constant difference into rounding error that ranks patients.
        difference = effect if self.link == "identity" else treated - comparator
        return Prediction(comparator, treated, self.direction * difference)

    def build_sql(self, risk_points: str, effect_points: str) -> tuple[str, str, str]:
        """Return SQL for each field of `Prediction`, given SQL for the two point totals."""

        def build_mean(intercept: float, risk_slope: float, effect_slope: float) -> str:
            products = ((risk_slope, risk_points), (effect_slope, effect_points))
            terms = [f"{format_double(slope)} * ({points})" for slope, points in products if slope]
            predictor = " + ".join([format_double(intercept), *terms])
            return _INVERSE_LINK_SQL[self.link].format(predictor)

        comparator = build_mean(self.risk_intercept, self.risk_slope, 0)
        treated = build_mean(
            self.risk_intercept + self.effect_intercept,
            self.risk_slope + self.effect_risk_slope,
            self.effect_slope,
        )
        difference = f"{treated}\n- {comparator}"
        if self.link == "identity":
            difference = build_mean(
                self.effect_intercept, self.effect_risk_slope, self.effect_slope
            )
        return comparator, treated, f"{self.direction} * ({difference})"


@dataclass(frozen=True)
class BenefitScore:
    """More `risk` points mean a worse outcome, and more `effect` points a better treatment."""

    risk: PointsCard
    effect: PointsCard
    formula: OutcomeFormula

    @property
    def columns(self) -> set[int]:
        return self.risk.score.columns | self.effect.score.columns

    @property
    def is_constant(self) -> bool:
        """Whether every patient gets the same gain."""
        follows_risk = self.formula.link != "identity" or self.formula.effect_risk_slope
        return not (self.effect.terms or (self.risk.terms and follows_risk))

    def predict(self, x: np.ndarray) -> Prediction:
        return self.formula.predict(self.risk.score.predict(x), self.effect.score.predict(x))

    def reindex(self, indices: Mapping[int, int]) -> BenefitScore:
        return BenefitScore(self.risk.reindex(indices), self.effect.reindex(indices), self.formula)
