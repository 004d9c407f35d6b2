"""Every outcome's comparison of the arms, in one population under one analysis."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from evimart.parallel import map_parallel
from evimart.responders.adjustment.population import Adjuster, Population
from evimart.responders.patients.follow_up import FollowUp
from evimart.responders.patients.values import is_zero_or_one
from evimart.responders.protocol import measures
from evimart.responders.protocol.analyses import FittedAnalysis
from evimart.responders.protocol.measures import Clock, Comparison
from evimart.responders.protocol.outcomes import ClaimsOutcomes, Outcome
from evimart.responders.protocol.settings import PRIMARY
from evimart.responders.tables.wording import get_failure_label
from evimart.responders.threads import choose_thread_count
from evimart.stats.follow_up_moments import FollowUpMoments
from evimart.stats.pseudo_outcomes import PseudoOutcomes
from evimart.stats.risk_sets import Increments
from evimart.stats.survival import SurvivalData

NEGATIVE_CONTROL = "negative_control"
_RISK_MEASURES = ("risk_difference", "risk_ratio")


@dataclass(frozen=True)
class OutcomeKey:
    outcome: str
    outcome_label: str
    role: str


@dataclass(frozen=True)
class _WeightedArm:
    """An arm's follow-up through a risk window.

    Attributes:
        is_member: Its patients, as a mask of the cohort.
        baseline_weights: Their weights without those for censoring.
    """

    data: SurvivalData
    is_member: np.ndarray
    baseline_weights: np.ndarray

    @cached_property
    def _moments(self) -> FollowUpMoments:
        return FollowUpMoments.from_data(self.data)

    def list_events(self, outcome: Outcome) -> Increments:
        """Return the events within the window, of the patients who are at risk of `outcome`."""
        events = outcome.events.select(self.is_member)
        is_prior = outcome.is_prior[self.is_member][events.rows]
        return events.take((events.time <= self.data.time[events.rows]) & ~is_prior)

    def split_by_event(self, outcome: Outcome) -> tuple[SurvivalData, FollowUpMoments]:
        """Return the patients at risk of a negative control who have it, and the others.

        Death censors it, or an effect on death would change its risk.
        """
        events, data = self.list_events(outcome), self.data
        excluded = np.r_[events.rows, np.flatnonzero(outcome.is_prior[self.is_member])]
        is_event, weights = np.ones(len(events.rows), bool), data.weights.take(events.rows, axis=1)
        cases = SurvivalData(events.time, is_event, data.treated[events.rows], weights, data.edges)
        return cases, self._moments.exclude(data.take(excluded))


class OutcomeComparer:
    """Compares the arms on each outcome. Outcomes with one risk window share their weights."""

    def __init__(self, analysis: FittedAnalysis, claims: ClaimsOutcomes | None) -> None:
        self._study, self._patients = study, patients = analysis.study, analysis.patients
        self._outcomes: list[Outcome] = []
        if claims and analysis.follow_up:
            primary, *self._outcomes = claims.list_outcomes(patients)
            self._design_horizon = primary.horizon
            self._windows = claims.read_windows(patients, analysis.follow_up)
        label = study.outcome if study.is_numeric else get_failure_label(patients, study)
        self._measures = {OutcomeKey(PRIMARY, str(label), PRIMARY): self._list_primary_measures()}
        for outcome in self._outcomes:
            totals = measures.list_total_measures(is_count=outcome.measure == "count")
            names = measures.TIMED_MEASURES if outcome.measure == "first_event" else totals
            self._measures[OutcomeKey(outcome.name, outcome.label, outcome.role)] = names
        for name, values in patients.controls.items():
            names = _RISK_MEASURES if is_zero_or_one(values) else ("mean_difference",)
            self._measures[OutcomeKey(name, name, NEGATIVE_CONTROL)] = names

    def explain(self, note: str) -> dict[OutcomeKey, Comparison]:
        """Return every outcome without estimates, for the reason `note`."""
        return {key: Comparison.from_note(names, note) for key, names in self._measures.items()}

    def compare(self, adjuster: Adjuster, population: Population) -> dict[OutcomeKey, Comparison]:
        thread_count = choose_thread_count(len(population.rows))
        keys = list(dict.fromkeys(map(self._get_window_key, self._outcomes)))
        arms = map_parallel(lambda k: self._weigh(adjuster, population, *k), keys, thread_count)
        windows = dict(zip(keys, arms, strict=True))
        comparisons = [self._compare_primary(population)]

        def compare_outcome(outcome: Outcome) -> Comparison:
            return self._compare_outcome(adjuster, outcome, windows[self._get_window_key(outcome)])

        comparisons += map_parallel(compare_outcome, self._outcomes, thread_count)
        comparisons += (_compare_column(v, population) for v in self._patients.controls.values())
        return dict(zip(self._measures, comparisons, strict=True))

    def _list_primary_measures(self) -> tuple[str, ...]:
        if self._patients.follow_up:
            return measures.TIMED_MEASURES
        return ("mean_difference",) if self._study.is_numeric else _RISK_MEASURES

    def _compare_primary(self, population: Population) -> Comparison:
        """Use the rows of the study's headline effect, so that the two always agree."""
        study, follow_up, data = self._study, self._patients.follow_up, population.survival
        estimator, outcomes = study.estimator, getattr(population, study.estimator)
        outcomes = outcomes if study.is_numeric else outcomes.invert()
        if not (follow_up and data):
            comparison = _count_observed(outcomes, population, is_binary=not study.is_numeric)
            measures.add_means(
                comparison, outcomes, is_binary=not study.is_numeric, estimator=estimator
            )
            return comparison
        clock = Clock(follow_up.horizon, self._patients.labels.time_unit)
        comparison = measures.compare_first_events(data.split_arms(), clock, study.ties)
        rows = [population.rows[population.treated == arm] for arm in (0, 1)]
        if all(follow_up.take(arm_rows).estimate_reach() > 0 for arm_rows in rows):
            keys = {"estimator": estimator, "horizon": clock.horizon}
            measures.add_means(comparison, outcomes, is_binary=True, **keys)
        return comparison

    def _get_horizon(self, outcome: Outcome) -> float | None:
        """Return the outcome's own horizon. The study's replaces one shared with the primary."""
        is_shared = outcome.horizon == self._design_horizon
        return (self._study.horizon if is_shared else None) or outcome.horizon

    def _get_window_key(self, outcome: Outcome) -> tuple[str, float | None, bool]:
        """Return the benefit, the horizon, and whether death is a kind of censoring."""
        censors_death = self._study.death_strategy == "censor" and not outcome.includes_death
        return outcome.benefit, self._get_horizon(outcome), censors_death

    def _get_risk_time(self, horizon: float | None) -> float:
        return horizon or (self._patients.follow_up.horizon if self._patients.follow_up else np.inf)

    def _weigh(
        self,
        adjuster: Adjuster,
        population: Population,
        benefit: str,
        horizon: float | None,
        censors_death: bool,
    ) -> list[_WeightedArm]:
        window = self._windows[benefit]
        follow_up = FollowUp(
            time=window.end_day,
            is_event=np.zeros_like(window.is_death),
            is_death=window.is_death,
            horizon=self._get_risk_time(horizon),
            death_strategy="censor" if censors_death else "competing",
            end=horizon or np.inf,
            is_stopped=window.is_stopped,
        )
        data, arms = adjuster.weigh_follow_up(population.weights, follow_up), []
        for arm in (0, 1):
            is_member = np.zeros(len(self._patients), bool)
            is_member[population.rows] = is_arm = (data.treated == arm) & (data.weights[0] > 0)
            baseline = population.weights.baseline[is_arm]
            arms.append(_WeightedArm(data.select(is_arm), is_member, baseline))
        return arms

    def _compare_outcome(
        self, adjuster: Adjuster, outcome: Outcome, window: list[_WeightedArm]
    ) -> Comparison:
        start = 0 if outcome.includes_death else max(outcome.first_day - 1, 0)
        clock = Clock(self._get_risk_time(self._get_horizon(outcome)), "days", start)
        if outcome.role == NEGATIVE_CONTROL and outcome.measure == "first_event":
            splits = [arm.split_by_event(outcome) for arm in window]
            cases, others = [data for data, _ in splits], [moments for _, moments in splits]
            return measures.compare_first_events(cases, clock, self._study.ties, others)
        arms, increments = [], []
        for arm in window:
            is_prior = outcome.is_prior[arm.is_member]
            data = arm.data.select(~is_prior) if is_prior.any() else arm.data
            events = arm.list_events(outcome).select(~is_prior)
            rows = np.flatnonzero(arm.is_member & ~outcome.is_prior)
            weights = arm.baseline_weights[~is_prior]
            if outcome.role == NEGATIVE_CONTROL:  # else an effect on death would change its total
                data = replace(data, is_competing=None, hazard_factors=None)
            elif outcome.measure == "first_event":
                time, is_event = data.time.copy(), np.zeros(len(data.time), bool)
                time[events.rows], is_event[events.rows] = events.time, True
                is_competing = None if data.is_competing is None else data.is_competing & ~is_event
                data = replace(data, time=time, is_event=is_event, is_competing=is_competing)
                data = adjuster.standardize_hazards(data, rows, weights, ~is_event)
            else:
                events = adjuster.standardize_increments(data, rows, weights, events)
            arms.append(data)
            increments.append(events)
        if outcome.measure == "first_event":
            return measures.compare_first_events(arms, clock, self._study.ties)
        return measures.compare_totals(arms, increments, clock, is_count=outcome.measure == "count")


def _compare_column(values: np.ndarray, population: Population) -> Comparison:
    """Compare the arms on a patient table's negative control."""
    weights, is_binary = population.weights.treatment, is_zero_or_one(values)
    outcomes = PseudoOutcomes.from_weights(population.treated, values[population.rows], weights)
    comparison = _count_observed(outcomes, population, is_binary=is_binary)
    measures.add_means(comparison, outcomes, is_binary=is_binary)
    return comparison


def _count_observed(
    outcomes: PseudoOutcomes, population: Population, *, is_binary: bool
) -> Comparison:
    comparison, observed = Comparison(), outcomes.observed & (population.weights.treatment > 0)
    comparison.set_arms("patients", observed.sum(axis=1))
    if is_binary:
        comparison.set_arms("events", (observed & (outcomes.outcome == 1)).sum(axis=1))
    return comparison
