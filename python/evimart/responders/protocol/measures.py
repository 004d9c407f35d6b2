"""One outcome's effect measures, from weighted follow-up or from doubly robust rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evimart.responders.tables.rows import ARMS, NOT_FOLLOWED, Row
from evimart.stats.estimates import Effect, Estimate
from evimart.stats.follow_up_moments import FollowUpMoments
from evimart.stats.hazard_ratio import ArmLikelihood
from evimart.stats.options import Ties
from evimart.stats.pseudo_outcomes import MIN_OBSERVED_COUNT, PseudoOutcomes
from evimart.stats.risk_sets import ArmMean, Increments, RiskSets, build_risk_sets, compare_means
from evimart.stats.survival import SurvivalData

TIMED_MEASURES = (
    *("hazard_ratio", "risk_difference", "risk_ratio", "rate_difference", "rmst_difference"),
)
TOO_FEW_PATIENTS = "An arm has too few patients."
_TOO_FEW_EVENTS = "An arm has too few events."
_MIN_WALD_EVENTS = 10
_UNITS_PER_YEAR = {"days": 365.25, "weeks": 365.25 / 7, "months": 12, "years": 1}


@dataclass(frozen=True)
class Clock:
    """How an outcome's time is measured.

    Attributes:
        horizon: The time of its risks, means and restricted mean survival times.
        unit: Days, weeks, months or years, if it is known.
        start: The time after which an event can count.
    """

    horizon: float
    unit: str | None
    start: float = 0


@dataclass
class Comparison:
    """An outcome's estimates by measure, the columns that they share, and each one's own."""

    estimates: dict[str, Estimate] = field(default_factory=dict)
    shared: Row = field(default_factory=dict)
    details: dict[str, Row] = field(default_factory=dict)

    @classmethod
    def from_note(cls, measures: tuple[str, ...], note: str) -> Comparison:
        """Build the comparison of an outcome that can't be estimated, for the reason `note`."""
        estimates = {name: Estimate(is_ratio=name.endswith("_ratio")) for name in measures}
        return cls(estimates, {}, {name: {"note": note} for name in measures})

    def add(
        self, measure: str, estimate: Estimate, note: str = _TOO_FEW_EVENTS, **row: object
    ) -> None:
        """Add or replace a measure. `note` is kept only if the estimate is missing."""
        self.estimates[measure] = estimate
        notes = {"note": note} if np.isnan(estimate.value) else {}
        self.details[measure] = {"estimator": "weighted"} | row | notes

    def set_arms(self, quantity: str, values: object) -> None:
        pairs = zip(ARMS, np.asarray(values).tolist(), strict=True)
        self.shared |= {f"{arm}_{quantity}": value for arm, value in pairs}


def compare_first_events(
    arms: list[SurvivalData], clock: Clock, ties: Ties, others: Sequence[FollowUpMoments] = ()
) -> Comparison:
    """Estimate `TIMED_MEASURES` from the comparator's follow-up and the treatment's.

    `others` holds each arm's further patients, who have no event.
    """
    comparison, risk_sets = Comparison(), build_risk_sets(arms, others=others)
    if min(arm.patient_count for arm in risk_sets) < MIN_OBSERVED_COUNT:
        return Comparison.from_note(TIMED_MEASURES, TOO_FEW_PATIENTS)
    events = [arm.list_events(arm.data.is_event) for arm in risk_sets]
    likelihood = ArmLikelihood(risk_sets, ties)
    ratio = likelihood.estimate_ratio()
    is_sparse = min(len(arm_events.rows) for arm_events in events) < _MIN_WALD_EVENTS
    test_p_value = likelihood.compute_score_p_value() if is_sparse else ratio.p_value
    comparison.add("hazard_ratio", ratio, test_p_value=test_p_value)

    risks = _estimate_totals(risk_sets, events, clock)
    keys: dict[str, Any] = {"note": _explain_missing(risks), "horizon": clock.horizon}
    comparison.add("risk_difference", compare_means(*risks), **keys)
    comparison.add("risk_ratio", compare_means(*risks, is_ratio=True), **keys)
    comparison.set_arms("risk", [risk.value for risk in risks])
    _add_rates(comparison, risk_sets, events, clock)

    # An event at time t takes horizon - t from the time without it.
    losses = [replace(e, amount=e.amount * (clock.horizon - e.time)) for e in events]
    lost = _estimate_totals(risk_sets, losses, clock)
    kept = [ArmMean(clock.horizon - arm.value, arm.variance) for arm in lost]
    comparison.add("rmst_difference", compare_means(*kept), unit=clock.unit, **keys)
    comparison.set_arms("rmst", [arm.value for arm in kept])
    return comparison


def compare_totals(
    arms: list[SurvivalData], increments: list[Increments], clock: Clock, *, is_count: bool
) -> Comparison:
    """Estimate the difference in the mean count or cost by the horizon, and in a count's rate."""
    if min(len(arm.time) for arm in arms) < MIN_OBSERVED_COUNT:
        return Comparison.from_note(list_total_measures(is_count=is_count), TOO_FEW_PATIENTS)
    comparison, risk_sets = Comparison(), build_risk_sets(arms, *(i.time for i in increments))
    means = _estimate_totals(risk_sets, increments, clock)
    note = _explain_missing(means)
    comparison.add("mean_difference", compare_means(*means), note, horizon=clock.horizon)
    comparison.set_arms("mean", [mean.value for mean in means])
    if is_count:
        _add_rates(comparison, risk_sets, increments, clock)
    else:
        _add_counts(comparison, risk_sets, clock)
    return comparison


def list_total_measures(*, is_count: bool) -> tuple[str, ...]:
    return ("mean_difference", "rate_difference") if is_count else ("mean_difference",)


def add_means(
    comparison: Comparison, outcomes: PseudoOutcomes, *, is_binary: bool, **row: object
) -> None:
    """Add the measures of a number, or of a flag whose value 1 is the event, to `comparison`."""
    effects: dict[str, Effect] = {}
    difference = outcomes.estimate_effect("difference")
    if is_binary:
        effects = {"risk_difference": difference, "risk_ratio": outcomes.estimate_effect("ratio")}
    for measure, effect in (effects or {"mean_difference": difference}).items():
        comparison.add(measure, effect, effect.missing_reason or _TOO_FEW_EVENTS, **row)
    means = np.array([difference.comparator_mean, difference.treated_mean])
    # A doubly robust mean is unbounded.
    comparison.set_arms(*(("risk", means.clip(0, 1)) if is_binary else ("mean", means)))


def _estimate_totals(
    arms: list[RiskSets], increments: list[Increments], clock: Clock
) -> list[ArmMean]:
    return [arm.estimate_total(i, clock.horizon) for arm, i in zip(arms, increments, strict=True)]


def _explain_missing(means: list[ArmMean]) -> str:
    return NOT_FOLLOWED if any(np.isnan(mean.value) for mean in means) else _TOO_FEW_EVENTS


def _add_counts(comparison: Comparison, arms: list[RiskSets], clock: Clock) -> None:
    comparison.set_arms("patients", [arm.patient_count for arm in arms])
    if clock.unit:
        times = [arm.sum_person_time(clock.start) for arm in arms]
        comparison.set_arms("person_years", np.divide(times, _UNITS_PER_YEAR[clock.unit]))


def _add_rates(
    comparison: Comparison, arms: list[RiskSets], events: list[Increments], clock: Clock
) -> None:
    scale = _UNITS_PER_YEAR[clock.unit] if clock.unit else 1
    rates = [arm.estimate_rate(e, clock.start) for arm, e in zip(arms, events, strict=True)]
    rates = [ArmMean(rate.value * scale, rate.variance * scale**2) for rate in rates]
    unit = "per person-year" if clock.unit else "per unit of time"
    comparison.add("rate_difference", compare_means(*rates), unit=unit)
    comparison.set_arms("rate", [rate.value for rate in rates])
    comparison.set_arms("events", [len(arm_events.rows) for arm_events in events])
    _add_counts(comparison, arms, clock)
