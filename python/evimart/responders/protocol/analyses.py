"""Fitting each named analysis as if it were the study's own, while reusing what they share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from evimart.errors import InputError
from evimart.io.names import match_columns
from evimart.responders.adjustment.population import Adjuster
from evimart.responders.adjustment.predictions import Predictions, fit_predictions
from evimart.responders.fitted import select_patients
from evimart.responders.patients.checks import explain_too_small
from evimart.responders.patients.cohort import Cohort
from evimart.responders.patients.prepared import Patients, build_follow_up, prepare_patients
from evimart.responders.patients.table import read_table_cohort
from evimart.responders.protocol.outcomes import ClaimsOutcomes
from evimart.responders.protocol.settings import PRIMARY, Analysis
from evimart.responders.study import Study

_COVARIATE_KEYS = ("covariates", "exclude", "categorical", "squares", "hdps")
_PATIENT_KEYS = (*_COVARIATE_KEYS, "comparator", "seed", "trim")


@dataclass(frozen=True)
class Sources:
    """What a protocol reads beside the primary analysis. A patient table has no `claims`."""

    read_cohort: Callable[[Study], Cohort]
    claims: ClaimsOutcomes | None = None


TABLE_SOURCES = Sources(lambda study: read_table_cohort(Path(str(study.table)), study))


@dataclass(frozen=True)
class FittedAnalysis:
    """`adjuster` is None if the analysis has too few patients or events, as `note` explains."""

    name: str
    description: str
    study: Study
    patients: Patients
    follow_up: str | None
    adjuster: Adjuster | None
    note: str | None = None


def fit_analyses(primary: Adjuster, sources: Sources) -> Iterator[FittedAnalysis]:
    """Yield the primary analysis, then fit and yield each of the study's `analyses`."""
    fitter = _AnalysisFitter(primary, sources)
    description, follow_up = "The study's own settings", fitter.design_follow_up
    yield FittedAnalysis(PRIMARY, description, primary.study, primary.patients, follow_up, primary)
    for analysis in primary.study.analyses:
        try:
            fitted = fitter.fit(analysis)
        except InputError as error:
            raise InputError(f"analyses: '{analysis.name}': {error}") from None
        yield fitted


class _AnalysisFitter:
    """Caches predictions under the keys that they depend on."""

    def __init__(self, primary: Adjuster, sources: Sources) -> None:
        self._primary, self._sources = primary, sources
        self.design_follow_up = sources.claims.design_follow_up if sources.claims else None
        self._predictions: dict[str, dict[str, Predictions]] = {}
        patient_key, outcome_key = _build_keys(primary.study, self.design_follow_up)
        self._predictions[patient_key] = {outcome_key: primary.predictions}
        self._primary_keys = patient_key, outcome_key

    def fit(self, analysis: Analysis) -> FittedAnalysis:
        study = self._primary.study.derive_analysis(analysis)
        follow_up = analysis.follow_up.name if analysis.follow_up else self.design_follow_up
        patient_key, outcome_key = _build_keys(study, follow_up)
        patients = self._primary.patients
        # Without a time, the death strategy is applied as the outcome is read.
        is_reread = not patients.follow_up and "death_strategy" in analysis.overrides
        if is_reread or patient_key != self._primary_keys[0]:
            patients, study = self._read_patients(study, follow_up)
        elif outcome_key != self._primary_keys[1]:
            patients = self._apply_follow_up(patients, study, follow_up)
        keys = analysis.name, analysis.description, study, patients, follow_up
        if reason := explain_too_small(patients, study):
            return FittedAnalysis(*keys, None, reason)
        known = self._predictions.setdefault(patient_key, {})
        if outcome_key not in known:
            known[outcome_key] = fit_predictions(patients, study, next(iter(known.values()), None))
        return FittedAnalysis(*keys, Adjuster(patients, study, known[outcome_key]))

    def _read_patients(self, study: Study, follow_up: str | None) -> tuple[Patients, Study]:
        """Return the patients, and `study` without its inherited mentions of dropped covariates."""
        cohort = self._sources.read_cohort(study.model_copy(update={"categorical": []}))
        covariates = [source.name for source in cohort.covariates]
        checked = [*covariates, *filter(None, [study.treatment]), *study.subgroup_columns]
        columns = {"categorical": covariates, "squares": covariates, "allow_predictive": checked}
        kept = {
            key: [pattern for pattern in getattr(study, key) if match_columns(pattern, names)]
            for key, names in columns.items()
            if getattr(study, key) == getattr(self._primary.study, key)
        }
        study = study.model_copy(update=kept)
        patients = self._apply_follow_up(prepare_patients(cohort, study), study, follow_up)
        return select_patients(patients, study), study

    def _apply_follow_up(self, patients: Patients, study: Study, strategy: str | None) -> Patients:
        """Read the primary outcome under `strategy`, and the study's horizon and death strategy."""
        if not (recorded := patients.follow_up):
            return patients
        time, is_event, is_death = recorded.time, recorded.is_event, recorded.is_death
        arrays, design_horizon = {"treated": patients.treated}, None
        if (claims := self._sources.claims) and strategy:
            outcome = claims.list_outcomes(patients)[0]
            window = claims.read_windows(patients, strategy)[outcome.benefit]
            design_horizon, days = outcome.horizon, outcome.find_first_days()
            time = np.minimum(np.minimum(days, window.end_day), design_horizon or np.inf)
            is_event = days == time
            is_death = window.is_death & (window.end_day == time) & ~is_event
            arrays["is_stopped"] = window.is_stopped & (window.end_day == time) & ~is_event
        outcomes = np.where(np.isnan(time), np.nan, ~is_event)
        arrays |= {"time": time, "outcome": outcomes, "is_death": is_death}
        follow_up = build_follow_up(arrays, design_horizon, study)
        return replace(
            patients,
            follow_up=follow_up,
            outcome=follow_up.success,
            is_event=is_event,
            is_death=None if patients.is_death is None else is_death,
        )


def _build_keys(study: Study, follow_up: str | None) -> tuple[str, str]:
    """Return a key for the patients and their propensity, and one for their outcome models."""
    outcome_key = repr((follow_up, study.horizon, study.death_strategy, study.learns_dropout))
    values: list[object] = [
        getattr(study, key) for key in (*_PATIENT_KEYS, "treatment_probability")
    ]
    if study.trim:  # `plain` and `paper` trim by a propensity of their own
        values.append(study.learns_dropout or study.adjustment)
    if study.hdps or (study.trim and study.adjustment == "paper"):  # these read the outcome
        values.append(outcome_key)
    return repr(values), outcome_key
