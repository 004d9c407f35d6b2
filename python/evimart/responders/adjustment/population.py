"""A study's adjustment, applied to all rows, the training rows or the test rows."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from evimart.responders.adjustment import censoring
from evimart.responders.adjustment.hazards import HazardModel
from evimart.responders.adjustment.nonlinear_terms import select_nonlinear_terms
from evimart.responders.adjustment.predictions import Predictions
from evimart.responders.adjustment.squares import select_squares
from evimart.responders.paper.screen import Screen
from evimart.responders.patients.follow_up import FollowUp
from evimart.responders.patients.prepared import Patients
from evimart.responders.protocol.propensity import fit_grouped_weights
from evimart.responders.study import Study
from evimart.stats import weighting
from evimart.stats.design_matrix import DesignMatrix
from evimart.stats.links import LOGIT
from evimart.stats.pseudo_outcomes import PseudoOutcomes
from evimart.stats.ridge import fit_ridge_glm
from evimart.stats.risk_sets import Increments
from evimart.stats.standardization import standardize_hazards, standardize_increments
from evimart.stats.survival import SurvivalData, compute_pseudo_values

_MIN_RECORDED_PROBABILITY = 0.01


@dataclass(frozen=True)
class Weights:
    """What is fitted to one population alone. Each array is aligned with `rows`.

    Attributes:
        rows: The patients' indices.
        propensity: The probability of the treatment.
        treatment: The treatment weights.
        outcome: The weights for missing outcomes, and 0 for those patients themselves.
        censoring: The same for censored outcomes, which `imputed` already allows for.
        imputed: The outcome, or under censoring its doubly robust transformation; NaN if missing.
        by_interval: The product of all weights in each interval, if the study has a time.
    """

    rows: np.ndarray
    propensity: np.ndarray
    treatment: np.ndarray
    outcome: np.ndarray
    censoring: np.ndarray
    imputed: np.ndarray
    by_interval: np.ndarray | None

    @property
    def baseline(self) -> np.ndarray:
        """The weights at day 0: for the treatment and for a missing outcome."""
        return self.treatment * self.outcome


@dataclass(frozen=True)
class Population:
    """Some patients with their weights, and the rows of each estimator.

    `design` has every covariate. `outcome` is `weights.imputed`, and `survival` is of failure under
    the death strategy. `weighted` takes the weights as fixed; `weighted_overall` accounts for their
    balancing, and holds only for the population as a whole.
    """

    rows: np.ndarray
    design: DesignMatrix
    treated: np.ndarray
    outcome: np.ndarray
    weights: Weights
    survival: SurvivalData | None
    weighted: PseudoOutcomes
    weighted_overall: PseudoOutcomes
    doubly_robust: PseudoOutcomes


class Adjuster:
    """Fits any population's weights, given what was learnt on the training rows."""

    def __init__(self, patients: Patients, study: Study, predictions: Predictions) -> None:
        self.patients, self.study, self.predictions = patients, study, predictions
        self.nuisance = nuisance = predictions.nuisance
        self.hazards = predictions.build_hazard_model(patients)
        self._is_robust = study.adjustment == "robust"
        self._prognoses = [nuisance.if_comparator, nuisance.if_treated] if self._is_robust else []
        self._squares = select_squares(patients) if self._is_robust else []

    @cached_property
    def screen(self) -> Screen:
        return build_training_screen(self.patients)

    @cached_property
    def screened(self) -> list[int]:
        return self.screen.select_columns()

    def fit_population(self, rows: np.ndarray) -> Population:
        """Fit the weights of the patients at the indices `rows`."""
        design = self._build_design(rows)
        propensity, treatment = self._fit_weights(design, rows, np.ones(len(rows)))
        recorded, imputed = self._fit_recorded_weights(rows), self.patients.outcome[rows]
        weights = Weights(rows, propensity, treatment, recorded, np.ones(len(rows)), imputed, None)
        if self.hazards:
            weights = self._add_censoring(weights, self.hazards)
        return self.build_population(weights, design)

    def build_population(self, weights: Weights, design: DesignMatrix | None = None) -> Population:
        """Derive each estimator's rows from fitted `weights`."""
        patients, rows, survival = self.patients, weights.rows, None
        treated, outcome = patients.treated[rows], weights.imputed
        # A matched sample's treated patients stand for the whole of it.
        estimand = "treated" if self.study.adjustment == "matched" else self.study.estimand
        mass = weighting.compute_target_mass(weights.propensity, treated, estimand)
        mass = mass * (weights.treatment > 0)  # matching and strata leave some patients out
        weighted = PseudoOutcomes.from_weights(
            treated, patients.outcome[rows], weights.baseline, outcome
        )
        predicted = np.array([self.nuisance.if_comparator, self.nuisance.if_treated])[:, rows]
        overall = weighted
        if self._is_robust:
            by_arm = np.array([~treated, treated]) * weights.treatment
            overall = weighted.calibrate(predicted, mass, by_arm)
        if patients.follow_up and weights.by_interval is not None:
            survival = self._build_survival(weights, patients.follow_up, weights.by_interval)
        return Population(
            rows=rows,
            design=design or self._build_design(rows),
            treated=treated,
            outcome=outcome,
            weights=weights,
            survival=survival,
            weighted=weighted,
            weighted_overall=overall,
            doubly_robust=weighted.augment(predicted, mass),
        )

    def refit_weights(
        self, population: Population, counts: np.ndarray, screened: list[int]
    ) -> np.ndarray:
        """Fit treatment weights to a resample that holds each patient `counts` times."""
        return self._fit_weights(population.design, population.rows, counts, screened)[1]

    def build_crude_outcomes(self, rows: np.ndarray) -> PseudoOutcomes:
        """Return rows that use no covariate, and allow for censoring as Kaplan-Meier does."""
        patients, ones = self.patients, np.ones(len(rows))
        treated, imputed = patients.treated[rows], patients.outcome[rows]
        if patients.follow_up and (follow_up := patients.follow_up.take(rows)).is_censored.any():
            data = SurvivalData.from_times(follow_up.time, follow_up.is_failure, treated)
            data = replace(data, is_competing=follow_up.is_competing)
            for arm in np.array([~treated, treated]) & ~patients.is_missing[rows]:
                imputed[arm] = compute_pseudo_values(data.select(arm), follow_up.horizon)
        return PseudoOutcomes.from_weights(treated, patients.outcome[rows], ones, imputed)

    def _fit_recorded_weights(self, rows: np.ndarray) -> np.ndarray:
        """Return 1 / P(the outcome is recorded) by logistic regression, or 0 where it is not."""
        is_recorded = ~self.patients.is_missing[rows] * 1.0
        if is_recorded.all():
            return is_recorded
        design, penalty = self._build_dropout_design("missing_logit", rows)
        totals = design.sum_columns(is_recorded)
        coefficients = fit_ridge_glm(design, LOGIT, np.ones(len(rows)), totals, penalty)
        probabilities = LOGIT.mean(design.predict(coefficients))
        return is_recorded / probabilities.clip(_MIN_RECORDED_PROBABILITY)

    def weigh_follow_up(self, weights: Weights, follow_up: FollowUp) -> SurvivalData:
        """Weight a population's follow-up for another outcome, refitting the censoring model.

        Args:
            weights: The population's weights.
            follow_up: The whole cohort's follow-up for that outcome.
        """
        return self._build_survival(weights, follow_up, self._fit_censoring(weights, follow_up)[0])

    def standardize_hazards(
        self, data: SurvivalData, rows: np.ndarray, weights: np.ndarray, is_death: np.ndarray
    ) -> SurvivalData:
        """Correct the hazards for selection that the censoring weights leave, if it is modelled.

        Args:
            data: The follow-up of the patients at the indices `rows`.
            rows: Their indices.
            weights: Their treatment and missingness weights.
            is_death: Which of the events in `data` are deaths.
        """
        if not (stacked := self._stack_predictors(rows)):
            return data
        predictors, horizon = stacked
        return standardize_hazards(data, is_death, predictors, weights, horizon)

    def standardize_increments(
        self, arm: SurvivalData, rows: np.ndarray, weights: np.ndarray, increments: Increments
    ) -> Increments:
        """Correct one arm's counts or costs, as `standardize_hazards` does its hazards."""
        if not (stacked := self._stack_predictors(rows)):
            return increments
        predictors, horizon = stacked
        return standardize_increments(arm, increments, predictors, weights, horizon)

    def _stack_predictors(self, rows: np.ndarray) -> tuple[np.ndarray, float] | None:
        """Return the predicted log hazards of `rows` and their horizon, if censoring has one."""
        censoring_risks = self.predictions.risks.get("censoring_log_hazard")
        if censoring_risks is None or not self.hazards:
            return None
        log_hazards = self.hazards.log_hazards[:, self.patients.treated[rows] * 1, rows]
        return np.vstack([log_hazards, censoring_risks[rows]]), self.hazards.follow_up.horizon

    def _build_survival(
        self, weights: Weights, follow_up: FollowUp, by_interval: np.ndarray
    ) -> SurvivalData:
        follow_up, treated = follow_up.take(weights.rows), self.patients.treated[weights.rows]
        edges, is_competing = censoring.find_interval_edges(follow_up), follow_up.is_competing
        data = SurvivalData(
            follow_up.time, follow_up.is_failure, treated, by_interval, edges, is_competing
        ).truncate(follow_up.end)
        return self.standardize_hazards(data, weights.rows, weights.baseline, follow_up.is_death)

    def _add_censoring(self, weights: Weights, hazards: HazardModel) -> Weights:
        """Add the censoring weights and the imputed outcomes."""
        by_interval, models = self._fit_censoring(weights, hazards.follow_up)
        at_outcome, imputed = weights.censoring.copy(), weights.imputed.copy()
        for arm, (members, model) in models.items():
            at_outcome[members] = model.at_outcome
            rows, baseline = weights.rows[members], weights.baseline[members]
            imputed[members] = censoring.impute_outcomes(hazards, arm, rows, model, baseline)
        return replace(weights, censoring=at_outcome, imputed=imputed, by_interval=by_interval)

    def _fit_censoring(
        self, weights: Weights, follow_up: FollowUp
    ) -> tuple[np.ndarray, dict[int, tuple[np.ndarray, censoring.CensoringModel]]]:
        """Return the weights by interval, and each arm's indices in the population and model."""
        rows, models = weights.rows, {}
        edges = censoring.find_interval_edges(follow_up.take(rows))
        by_interval = np.tile(weights.baseline, (len(edges) + 1, 1))
        for arm in (0, 1):
            members = np.flatnonzero((self.patients.treated[rows] == arm) & (weights.outcome > 0))
            if len(members):
                model = self._fit_arm_censoring(follow_up, arm, rows[members], edges, len(rows))
                by_interval[:, members] *= model.stabilised
                models[arm] = members, model
        return by_interval, models

    def _fit_arm_censoring(
        self, follow_up: FollowUp, arm: int, rows: np.ndarray, edges: np.ndarray, cohort_size: int
    ) -> censoring.CensoringModel:
        """Fit the model of one arm's `rows`, in a population of `cohort_size` patients."""
        arrays = rows, edges, follow_up.time, follow_up.is_censored, follow_up.is_stopped
        digest = hashlib.sha256(b"".join(a.tobytes() for a in arrays if a is not None)).digest()
        key = digest, follow_up.horizon, self.study.learns_dropout or self.study.adjustment
        cache = self.predictions.censoring_models if cohort_size == len(self.patients) else {}
        if key not in cache:
            log_hazards = list(self.hazards.log_hazards[:, arm]) if self.hazards else []
            builders = [
                partial(self._build_dropout_design, "censoring_log_hazard"),
                partial(_build_penalised_design, log_hazards, []),
            ]
            cache[key] = censoring.fit_censoring(follow_up, rows, edges, builders)
        return cache[key]

    def _build_dropout_design(self, risk: str, rows: np.ndarray) -> tuple[DesignMatrix, np.ndarray]:
        """Return the design and penalty of a model of missingness or censoring."""
        patients, risks = self.patients, self.predictions.risks
        columns = [patients.treated * 1.0]
        if self.study.learns_dropout:
            columns += [self.nuisance.if_comparator, self.nuisance.if_treated]
        if risk in risks:  # a learnt summary alone misses the many weak causes, whose bias adds up
            return _build_penalised_design([*columns, risks[risk]], patients.columns, rows)
        if not self.study.learns_dropout:
            columns += select_confounders(patients, self.study)
        return _build_penalised_design(columns, [], rows)

    def _build_design(self, rows: np.ndarray) -> DesignMatrix:
        terms = (
            select_nonlinear_terms(self.patients, self.nuisance, rows) if self._is_robust else []
        )
        columns = [*self.patients.columns, *self._squares, *terms, *self._prognoses]
        return DesignMatrix.from_columns(columns, rows)

    def _fit_weights(
        self,
        design: DesignMatrix,
        rows: np.ndarray,
        counts: np.ndarray,
        screened: list[int] | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the propensity and the treatment weights."""
        treated, estimand = self.patients.treated[rows], self.study.estimand
        if self.study.is_grouped:
            return fit_grouped_weights(design, treated, counts, self.study)
        if not self._is_robust and not self.study.treatment_probability:
            if self.study.adjustment == "paper":
                columns = self.patients.columns
                indices = self.screened if screened is None else screened
                design = DesignMatrix.from_columns([columns[j] for j in indices], rows)
            propensity = weighting.fit_logistic_propensity(design, treated, counts)
            weights = weighting.compute_inverse_weights(propensity, treated, estimand, counts)
            return propensity, weights
        propensity = self.nuisance.propensity[rows]
        if self.study.treatment_probability:  # only chance imbalance in the prognosis matters
            nuisance = self.nuisance
            design = DesignMatrix.from_columns([nuisance.if_comparator, nuisance.if_treated], rows)
        truncated = weighting.truncate_propensity(propensity, treated)
        initial = weighting.compute_inverse_weights(truncated, treated, estimand, counts)
        mass = weighting.compute_target_mass(propensity, treated, estimand)
        prognosis_columns = design.column_indices[-2:]
        return propensity, weighting.balance_weights(
            design, treated, initial, mass, counts, prognosis_columns
        )


def _build_penalised_design(
    free: list[np.ndarray], penalised: list[np.ndarray], rows: np.ndarray
) -> tuple[DesignMatrix, np.ndarray]:
    """Return a design of both sets of columns, and a ridge penalty on the `penalised` ones.

    At this strength the noise that they add to a predictor has a variance of at most 1/4.
    """
    design = DesignMatrix.from_columns([*free, *penalised], rows)
    penalty = np.zeros(design.column_count)
    penalty[design.column_indices[len(free) :]] = len(penalised)
    return design, penalty


def build_training_screen(patients: Patients) -> Screen:
    """Return the paper's screen of the training rows with a known outcome."""
    rows = np.flatnonzero(patients.is_training & ~np.isnan(patients.outcome))
    return Screen(patients.columns, rows, patients.outcome[rows])


def select_confounders(patients: Patients, study: Study) -> list[np.ndarray]:
    """Return the columns that `plain` or `paper` adjusts for."""
    columns = patients.columns
    if study.adjustment == "paper":
        return [columns[j] for j in build_training_screen(patients).select_columns()]
    return columns
