"""What must hold before anything is fitted."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from scipy.special import bdtr

from evimart.claims.data_checks import format_skip_hint
from evimart.errors import InputError
from evimart.responders.patients.cohort import match_names
from evimart.responders.patients.covariates import Covariate
from evimart.responders.patients.follow_up_leaks import MAX_AUC, find_follow_up_leaks
from evimart.responders.patients.immortal_time import ImmortalTimeTest
from evimart.responders.patients.miscoding import find_miscoding
from evimart.responders.patients.prepared import Patients
from evimart.responders.study import Study
from evimart.stats.ranks import compute_rank_z

MIN_ARM_SIZE = 20
MIN_OUTCOME_COUNT = 5

_MAX_CORRELATION = 0.99
_MIN_Z = 5  # standard errors: with few events a column can separate them by chance
_MAX_RANDOMISED_Z = 6
_MAX_UNORDERED_LEVELS = 30


def explain_too_small(patients: Patients, study: Study) -> str | None:
    """Return the reason why the cohort is too small to analyse, or None."""
    if not len(patients):
        return "The cohort is empty."
    is_known = ~np.isnan(patients.outcome)
    for rows, share, where in (
        (is_known, 1, "The cohort has"),
        (is_known & patients.is_training, 0.5, "The training set has"),
    ):
        needed = int(np.ceil(MIN_ARM_SIZE * share))
        if min((rows & patients.treated).sum(), (rows & ~patients.treated).sum()) < needed:
            return f"{where} too few patients: each arm needs {needed} with a known outcome."
        outcome, needed = patients.outcome[rows], int(np.ceil(MIN_OUTCOME_COUNT * share))
        if outcome.min() == outcome.max():
            return f"{where} the same outcome for every patient."
        if not study.is_numeric and min(outcome.sum(), (1 - outcome).sum()) < needed:
            return f"{where} too few events: it takes {needed} successes and {needed} failures."
    return None


def check_patients(patients: Patients, study: Study) -> None:
    """Raise InputError on data that would bias the effect without failing a diagnostic."""
    names = list(dict.fromkeys(covariate.source.name for covariate in patients.covariates))
    names += [*filter(None, [study.treatment]), *study.subgroup_columns]
    allowed = match_names("allow_predictive", study.allow_predictive, names)
    if study.table and study.treatment not in allowed:
        _check_immortal_time(patients, study)
    _check_allocation(patients, study)
    _check_covariates(patients, study, allowed)
    for check, message in find_miscoding(patients, study) if study.table else ():
        if check not in study.skip_checks:
            raise InputError(f"{message} {format_skip_hint(check)}")


def _check_allocation(patients: Patients, study: Study) -> None:
    """Refuse a `treatment_probability` that the sizes of the arms contradict."""
    if probability := study.treatment_probability:
        count, size = int(patients.treated.sum()), len(patients)
        if min(bdtr(count, size, probability), bdtr(size - count, size, 1 - probability)) < 1e-5:
            raise InputError(
                f"treatment_probability: {probability:g} doesn't fit the two arms, of which the "
                f"treated are {count / size:.0%}. Give the probability within these two arms."
            )


def _check_covariates(patients: Patients, study: Study, allowed: list[str]) -> None:
    """Refuse a covariate that all but determines treatment or outcome, or encodes follow-up."""
    targets = [("treatment", patients.treated.astype(float)), ("outcome", patients.outcome)]
    if patients.follow_up:  # the horizon hides a copy of the outcome as it was recorded
        targets.append(
            ("outcome", np.where(patients.is_missing, np.nan, patients.follow_up.is_event))
        )
    checks = [(role, _Target(values)) for role, values in targets]
    leaks: dict[str, str] = {}
    for source, group in groupby(patients.covariates, lambda covariate: covariate.source):
        if source.name not in allowed:
            for codes, values in _list_encodings(list(group)):
                rows = np.flatnonzero(codes != 0)  # most flags are rare
                for role, target in checks:
                    if target.is_determined_by(rows, codes.take(rows), values):
                        leaks.setdefault(source.name, f"all but determines the {role}")
    suspects = list(_find_imbalanced_covariates(patients)) if study.treatment_probability else []
    if study.table:  # covariates from claims end at day 0
        suspects += find_follow_up_leaks(patients, is_numeric=study.is_numeric)
    for name, problem in suspects:
        if name not in allowed:
            leaks.setdefault(name, problem)
    if leaks:
        found = "; ".join(f"'{name}' {leaks[name]}" for name in list(leaks)[:9])
        raise InputError(
            f"The covariate {found}. Such a column is usually recorded at or after the start of "
            "treatment: list it under `exclude`. If it truly comes before, list it under "
            "`allow_predictive`."
        )


def _check_immortal_time(patients: Patients, study: Study) -> None:
    """Refuse an arm whose events start late and suddenly. No event at all can be a true effect."""
    if not (follow_up := patients.follow_up):
        return
    rows = np.flatnonzero(~patients.is_missing)
    treated, is_event = patients.treated[rows], follow_up.is_event[rows]
    test = ImmortalTimeTest(follow_up.time[rows], is_event)
    if len(np.unique(treated[is_event])) == 2 and test.has_immortal_group(treated):
        raise InputError(
            f"treatment: one arm of '{study.treatment}' has no early outcome events, as when it is "
            "defined by use after day 0 (immortal time). Start follow-up in both arms when the arm "
            f"is known. If the effect is real, set `allow_predictive: {study.treatment}`."
        )


def _find_imbalanced_covariates(patients: Patients) -> Iterator[tuple[str, str]]:
    for covariate in (covariate for covariate in patients.covariates if not covariate.is_rare):
        if abs(compute_rank_z(covariate.values, patients.treated)) > _MAX_RANDOMISED_Z:
            yield covariate.source.name, "differs by arm far more than randomisation allows"


def _list_encodings(group: list[Covariate]) -> list[tuple[np.ndarray, np.ndarray]]:
    """List a variable's encodings: a code for each patient, and each code's ascending value."""
    if group[0].source.kind == "category":
        codes = sum(level.values * np.intp(code) for code, level in enumerate(group, 1))
        return [(np.asarray(codes), np.zeros(len(group) + 1))]
    encodings = []
    for covariate in group:
        if covariate.values.dtype == np.uint8:
            encodings.append((covariate.values, np.arange(int(covariate.values.max()) + 1.0)))
        else:
            values, codes = np.unique(covariate.values, return_inverse=True)
            encodings.append((codes, values.astype(float)))
    return encodings


class _Target:
    def __init__(self, values: np.ndarray) -> None:
        known = values[~np.isnan(values)]
        self.is_binary = bool(np.isin(known, (0, 1)).all())
        self.size, self.variance = len(known), known.var()
        # A large mean would cancel the digits of the sums.
        self._values = np.nan_to_num(values - (0 if self.is_binary else known.mean()))
        self._is_known, self._total = ~np.isnan(values), self._values.sum()

    def is_determined_by(self, rows: np.ndarray, codes: np.ndarray, values: np.ndarray) -> bool:
        """Test the area under the ROC curve for a binary target, else the correlation.

        Args:
            rows: The indices of the patients whose code is not 0.
            codes: Their codes.
            values: Each code's value, in ascending order.
        """
        size = self.size
        counts, sums = (
            np.bincount(codes, weights.take(rows), len(values)).astype(float)
            for weights in (self._is_known, self._values)
        )
        counts[0], sums[0] = size - counts.sum(), self._total - sums.sum()
        levels = np.count_nonzero(counts)
        if levels < 2 or not self.variance:
            return False
        is_unordered = levels <= _MAX_UNORDERED_LEVELS or not values.any()
        if is_unordered:  # rank the levels by their mean
            values = sums / np.maximum(counts, 1)
            order = np.argsort(values)
            values, counts, sums = values[order], counts[order], sums[order]
        centred = values - counts @ values / size
        explained = (centred @ sums) ** 2 / ((counts @ centred**2) * size * self.variance or np.inf)
        if is_unordered and explained * size < levels + _MIN_Z * np.sqrt(2 * levels) + 10:
            return False
        if not self.is_binary:
            return explained >= _MAX_CORRELATION**2
        others = counts - sums
        pairs = sums.sum() * others.sum()
        lead = abs(sums @ (np.cumsum(others) - others / 2) / pairs - 0.5)
        error = np.sqrt((size + 1) / (12 * pairs))
        return bool(lead >= max(MAX_AUC - 0.5, _MIN_Z * error))
