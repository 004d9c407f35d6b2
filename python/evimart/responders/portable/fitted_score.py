"""One method's fitted score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import AllowInfNan

from evimart.responders.benefit.model import BenefitScore
from evimart.responders.terms import ByColumn, PointsCard, Score
from evimart.stats.options import MeasureName

type Method = Literal["benefit", "orthogonal", "individual", "msm", "msm_likelihood"]

# Fixed before any outcome is read, so that the verdict is never the best of five tests.
RECOMMENDED_METHOD: Method = "benefit"

METHOD_LABELS: dict[Method, str] = {
    "benefit": "Absolute benefit score",
    "orthogonal": "Orthogonal score",
    "individual": "Individual-effect score",
    "msm": "Marginal structural score",
    "msm_likelihood": "Marginal structural score by likelihood",
}

BENEFIT_OUTPUTS = ("risk_points", "effect_points", "predicted_comparator", "predicted_treated")


class Component(NamedTuple):
    """A list of terms, with their points and their coefficients on the scale of the link."""

    name: Literal["risk", "effect"]
    card: PointsCard
    coefficients: tuple[float, ...]


@dataclass(frozen=True)
class FittedScore:
    """A score that rises with benefit on the scale of `measure`.

    Attributes:
        method: How it was fitted.
        measure: Its scale. That of `benefit` is always the difference.
        model: A sum of terms, or for `benefit` two points cards and their formula.
        card: The sum of terms, rounded to points. It is empty for `benefit`.
        selection_shares: Of the effect's terms; None without resamples.
        intercept: Added to the score, it gives the predicted benefit on the link scale.
        cutoff: The score from which to treat; infinite if that is nobody or everyone.
        is_validated: The verdict of the study that wrote the file.
    """

    method: Method
    measure: MeasureName
    model: BenefitScore | Score
    card: PointsCard = PointsCard()  # noqa: RUF009 (it is immutable)
    selection_shares: tuple[float, ...] | None = None
    intercept: float | None = None
    cutoff: Annotated[float, AllowInfNan()] = np.inf
    is_validated: bool = False

    @property
    def components(self) -> list[Component]:
        if isinstance(model := self.model, Score):
            return [Component("effect", self.card, model.coefficients)]
        formula = model.formula
        risk = np.multiply(model.risk.score.coefficients, -formula.direction * formula.risk_slope)
        effect = np.multiply(
            model.effect.score.coefficients, formula.direction * formula.effect_slope
        )
        return [
            Component("risk", model.risk, tuple(risk.tolist())),
            Component("effect", model.effect, tuple(effect.tolist())),
        ]

    @property
    def columns(self) -> set[int]:
        return self.model.columns

    @property
    def is_constant(self) -> bool:
        """Whether every patient gets the same score."""
        return not self.model.terms if isinstance(self.model, Score) else self.model.is_constant

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.predict_outputs(x)["score"]

    def predict_outputs(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """Return `score`, and for `benefit` also `BENEFIT_OUTPUTS`."""
        if isinstance(model := self.model, Score):
            return {"score": model.predict(x)}
        points = model.risk.score.predict(x), model.effect.score.predict(x)
        prediction = model.formula.predict(*points)
        outputs = (*points, prediction.comparator, prediction.treated)
        return {"score": prediction.gain} | dict(zip(BENEFIT_OUTPUTS, outputs, strict=True))

    def build_sql(self, variables: ByColumn) -> dict[str, str]:
        """Return SQL for each of `predict_outputs`, given SQL for each covariate."""
        if isinstance(model := self.model, Score):
            return {"score": model.build_sql(variables)}
        points = model.risk.score.build_sql(variables), model.effect.score.build_sql(variables)
        comparator, treated, gain = model.formula.build_sql(*points)
        outputs = (*points, comparator, treated)
        return {"score": gain} | dict(zip(BENEFIT_OUTPUTS, outputs, strict=True))

    def reindex(self, indices: Mapping[int, int]) -> FittedScore:
        """Return the same score on a matrix where column j has moved to `indices[j]`."""
        return replace(self, model=self.model.reindex(indices), card=self.card.reindex(indices))
