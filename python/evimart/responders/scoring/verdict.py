"""The verdict on a score, and its sentence, which always names the score's scale."""

from dataclasses import dataclass

import numpy as np

from evimart.responders.benefit.model import BenefitScore
from evimart.responders.orthogonal.cross_fitting import SIGNIFICANCE_LEVEL
from evimart.responders.portable.fitted_score import FittedScore
from evimart.responders.scoring.scores import CrossFitResult
from evimart.stats.estimates import Estimate

_MIN_AGREEMENT = 0.5
_RELATIVE_SCALES = {
    "logit": "odds ratio",
    "cloglog": "ratio of cumulative hazards",
    "log": "ratio of means",
}


def get_scale_label(fit: FittedScore, is_numeric: bool) -> str:
    """Return the benefit that `fit` ranks by, as a noun phrase."""
    if fit.measure == "difference":
        return f"absolute benefit ({'difference of means' if is_numeric else 'risk difference'})"
    if fit.measure == "odds_ratio":
        return "relative benefit (odds ratio)"
    return f"relative benefit (ratio of {'means' if is_numeric else 'the chances of success'})"


@dataclass(frozen=True)
class Verdict:
    """The evidence on one score.

    Attributes:
        fit: The score.
        scale_label: From `get_scale_label`.
        slope: Of benefit on the score, in the test rows.
        cross_fit: If given, the verdict rests on it and not on `slope`.
        is_external: Whether the score was fitted on another database.
        passes_gates: Whether the study passes its diagnostics.
        unbalanced_groups: The labels of the score's groups in which the arms differ.
    """

    fit: FittedScore
    scale_label: str
    slope: Estimate
    cross_fit: CrossFitResult | None
    is_external: bool
    passes_gates: bool
    unbalanced_groups: list[str]

    @property
    def p_value(self) -> float:
        if self.fit.is_constant:
            return 1.0
        return self.cross_fit.p_value if self.cross_fit else self.slope.p_value

    @property
    def is_validated(self) -> bool:
        return self._is_significant and not self._objection

    def write_sentence(self) -> str:
        scale, cross_fit = self.scale_label, self.cross_fit
        if self.fit.is_constant:
            if cross_fit and cross_fit.p_value < SIGNIFICANCE_LEVEL:
                return (
                    f"No score was found in the training set, though in all patients {scale} "
                    f"varies {_format_p_value(cross_fit.p_value)}. A lower `test_share` may find "
                    "one."
                )
            return f"No covariate was found that predicts {scale}."
        if np.isnan(self.p_value):
            return f"The score of {scale} is not validated: the test set is too small or uniform."
        where = "on this database" if self.is_external else "in the test set"
        where = "in repeated cross-fitting" if cross_fit else where
        evidence = _format_p_value(self.p_value)
        if not self._is_significant:
            is_reversed = self.p_value < SIGNIFICANCE_LEVEL
            finding = f"{scale} fell as it rose" if is_reversed else f"it did not predict {scale}"
            return f"The score is not validated: {where}, {finding} {evidence}."
        finding = f"{where}, {scale} rose with it {evidence}"
        if self._objection:
            return f"The score is not validated: {finding}, but {self._objection}."
        return f"The score is validated: {finding}.{self._write_qualification()}"

    @property
    def _is_significant(self) -> bool:
        is_rising = bool(self.cross_fit) or self.slope.value > 0
        return bool(is_rising and self.p_value < SIGNIFICANCE_LEVEL)

    @property
    def _objection(self) -> str | None:
        if not self.passes_gates:
            return "the study fails a diagnostic"
        if self.unbalanced_groups:
            return f"the arms differ within {', '.join(self.unbalanced_groups)}"
        if self.cross_fit and self.cross_fit.agreement < _MIN_AGREEMENT:
            return "the terms fitted on the training set differ from those that were tested"
        return None

    def _write_qualification(self) -> str:
        """Say what a validated score does not show."""
        model, cross_fit = self.fit.model, self.cross_fit
        if self.fit.measure != "difference":
            return " Absolute benefit may rank patients differently."
        if not isinstance(model, BenefitScore):
            return ""
        if self.is_external:
            low, high = self.slope.interval
            if low <= 1 <= high:
                return ""
            return (
                f" The predicted gains are not calibrated here: observed gains vary "
                f"{self.slope.value:.2f} times as much (95% confidence interval {low:.2f} to "
                f"{high:.2f})."
            )
        if not (relative_scale := _RELATIVE_SCALES.get(model.formula.link)):
            return ""
        if not model.effect.terms:
            return " The predicted gain follows baseline risk alone."
        if cross_fit and (p_value := cross_fit.relative_p_value or 0) >= SIGNIFICANCE_LEVEL:
            return (
                f" The terms of its effect score are unconfirmed: the {relative_scale} was not "
                f"shown to vary {_format_p_value(p_value)}."
            )
        return ""


def _format_p_value(p_value: float) -> str:
    return f"(p = {p_value:.2g})" if p_value >= 0.001 else "(p < 0.001)"
