"""Finding the times, outcomes and covariates of a patient table that are miscoded."""

import re
from collections.abc import Iterator

import numpy as np

from evimart.claims.data_checks import CheckName
from evimart.responders.patients.prepared import Patients
from evimart.responders.study import Study
from evimart.stats.ranks import compute_auc, compute_rank_z

_AGE_OR_DATE_NAME = re.compile(r"(?i:(?<![a-z])(age|date))|Age|Date")
_MIN_COUNT = 20
_MIN_Z = 5
_MAX_EVENT_AUC = 0.6
_MIN_TIME_RATIO = 6  # a week has 7 days, and a year 12 months
_MIN_UNIT_RATIO = 2
_MIN_CLUSTER_SEPARATION = 8  # standard deviations. The halves of a normal sample are 2.6 apart
_MIN_DISTINCT_VALUES = 8
_MIN_OUTLIER_RATIO = 30
_MAX_OUTLIER_COUNT = 10
_MIN_CODE_COUNT = 30  # the boosted trees take fewer values one by one
_MIN_PATIENTS_PER_CODE = 3


def find_miscoding(patients: Patients, study: Study) -> Iterator[tuple[CheckName, str]]:
    """Yield the name of each check that fails, and its message."""
    rows = np.flatnonzero(~patients.is_missing)
    treated, outcome = patients.treated[rows], patients.outcome[rows]
    if follow_up := patients.follow_up:
        outcome = (follow_up.is_event | follow_up.is_death)[rows]
        if problem := _describe_time_problem(follow_up.time[rows], outcome, treated):
            yield "follow_up_times", f"time: in '{study.time}', {problem}"
        if _has_other_origin(follow_up.time[rows], study.time or ""):
            yield (
                "follow_up_times",
                f"time: '{study.time}' seems to be an age or a date, so patients would be at risk "
                "before they entered. Give the time since the start of treatment.",
            )
    if study.is_numeric and (centres := _find_two_scales(outcome)):
        yield (
            "outcome_units",
            f"outcome: '{study.outcome}' has one cluster of values near {centres[0]:.2g} and "
            f"another near {centres[1]:.2g}, as if in two units. Convert them to one.",
        )
    if study.is_numeric and (outlier := _find_outlier(outcome)) is not None:
        yield (
            "outcome_units",
            f"outcome: '{study.outcome}' has the value {outlier:g}, over {_MIN_OUTLIER_RATIO} "
            "times as far out as the rest, which would dominate the mean. Correct it, or list it "
            "under `missing_values`.",
        )
    for covariate in patients.covariates:
        is_number = covariate.source.kind == "number" and not covariate.is_flag
        if is_number and _is_unordered(covariate.values[rows], treated, outcome):
            yield (
                "numeric_codes",
                f"The covariate '{covariate.source.name}' behaves like a code, such as a site's: "
                "neighbouring numbers differ in treatment and outcome. As a number it would leave "
                "that confounding in place, so list it under `categorical`.",
            )


def _describe_time_problem(
    time: np.ndarray, has_ended: np.ndarray, treated: np.ndarray
) -> str | None:
    """Say why `time` is not the time to the event where `has_ended`, and else to censoring."""
    censored_times = time[~has_ended]
    if min(len(censored_times), has_ended.sum()) < _MIN_COUNT:
        return None
    if np.mean(censored_times == 0) > 0.5:
        return "most patients without the event have 0. Give their length of follow-up."
    if compute_auc(time, has_ended) > _MAX_EVENT_AUC and compute_rank_z(time, has_ended) > _MIN_Z:
        return (
            "patients with the event have longer times than those without. `success` must be the "
            "value of those who were censored, and the time must end at the event."
        )
    (short_time, short_share), (long_time, long_share) = sorted(
        (np.quantile(time[arm], 0.9), has_ended[arm].mean()) for arm in (treated, ~treated)
    )
    has_similar_shares = 0.5 * long_share < short_share < 1.5 * long_share
    if long_time > _MIN_TIME_RATIO * short_time and has_similar_shares:
        return (
            "one arm's times are several times the other's, with about as many events. Give both "
            "in one unit."
        )
    return None


def _has_other_origin(time: np.ndarray, name: str) -> bool:
    """Test whether no time is near 0, although they vary from patient to patient."""
    min_ratio = 0.15 if _AGE_OR_DATE_NAME.search(name) else 0.8
    return len(np.unique(time)) > _MIN_COUNT and bool(time.min() > min_ratio * time.max())


def _find_two_scales(values: np.ndarray) -> tuple[float, float] | None:
    """Return the geometric means of two distant clusters of the positive `values`, if any."""
    logs = np.log(np.sort(values[values > 0]))
    if len(logs) <= 2 * _MIN_COUNT:
        return None
    sizes = np.arange(1, len(logs))
    # Otsu's method: the split with the largest sum of squares between the clusters.
    between = (logs - logs.mean()).cumsum()[:-1] ** 2 / (sizes * (len(logs) - sizes))
    low, high = np.split(logs, [between.argmax() + 1])
    if min(len(np.unique(low)), len(np.unique(high))) < _MIN_DISTINCT_VALUES:
        return None
    deviation = np.sqrt((low.var() * len(low) + high.var() * len(high)) / len(logs))
    limit = max(_MIN_CLUSTER_SEPARATION * deviation, np.log(_MIN_UNIT_RATIO))
    return (np.exp(low.mean()), np.exp(high.mean())) if high.mean() - low.mean() > limit else None


def _find_outlier(values: np.ndarray) -> float | None:
    """Return the most extreme of a few `values` that are far beyond all others, if any."""
    deviations = np.abs(values - np.median(values))
    largest = np.sort(deviations)[-_MAX_OUTLIER_COUNT - 1 :]
    if largest[0] and (largest[1:] > _MIN_OUTLIER_RATIO * largest[:-1]).any():
        return float(values[deviations.argmax()])
    return None


def _is_unordered(values: np.ndarray, *targets: np.ndarray) -> bool:
    """Test whether the mean of every target jumps between neighbouring `values`, beyond chance."""
    if values.dtype != np.uint8 and not np.array_equal(values, values.round()):
        return False
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    if not _MIN_CODE_COUNT < len(counts) <= len(values) / _MIN_PATIENTS_PER_CODE:
        return False
    for target in targets:
        means = np.bincount(codes, target) / counts
        # Second differences remove a trend, and the cap limits the weight of a few real steps.
        variances = target.var() * np.convolve(1 / counts, [1, 4, 1], "valid")
        ratios = np.minimum(np.diff(means, 2) ** 2 / variances, 9)
        if ratios.mean() < 1 + _MIN_Z * np.sqrt(4 / len(ratios)):
            return False
    return True
