"""Finding covariates of a patient table that encode follow-up or the outcome event.

Such a covariate predicts the outcome only in part, so a test of its AUC misses it. Adjusting for
it removes the treatment's effect, or reverses it.
"""

import re
from collections.abc import Iterator

import numpy as np

from evimart.responders.patients.combinations import SAMPLE_SIZE, Combination, fit_combination
from evimart.responders.patients.covariates import Covariate
from evimart.responders.patients.immortal_time import MAX_LOG_PROBABILITY, ImmortalTimeTest
from evimart.responders.patients.prepared import Patients
from evimart.stats.ranks import compute_auc, compute_rank_z, compute_ranks

MAX_AUC = 0.97

_FOLLOW_UP_NAME = re.compile(
    r"follow ?up|\bfu(p|time|days)?\b|\b(days|weeks|months|years|time) ?(to|until|at risk|observed)"
    r"|surv(ival)? ?(time|days|months|years)|person ?(time|days|years)|censor|\btte\b"
    r"|last ?(seen|contact|visit)|\b(end|exit|stop|event|death) ?(date|day|time)"
    r"|^(time|days|weeks|months)$"
)
_POST_BASELINE_NAME = re.compile(
    r"follow ?up|\b(week|wk|month|day) ?[1-9]\d{0,2}\b|\bpost( ?(index|treat|baseline|op)|$)"
    r"|\b(on|after) ?(treatment|index)|adherence|\b(pdc|mpr)\b"
    r"|discontinu|switched|withdr[ae]w|drop(ped)? ?out"
)
_DEATH_NAME = re.compile(r"\b(died|dead|deceased|death|alive|vital status|dod)\b")
_BASELINE_NAME = re.compile(r"prior|previous|before|history|lookback|\bpre|^baseline| at baseline")
_TIME_TO_BASELINE_NAME = re.compile(r"since|index|treat|diagnos|baseline")
_MIN_NAMED_Z = 4
_MIN_PURE_COUNT = 30
_MIN_TIME_CORRELATION = 0.6
_MAX_RELATIVE_ERROR = 0.14  # that of a correlation of 0.99
_MIN_SEARCH_Z = 7


def find_follow_up_leaks(patients: Patients, *, is_numeric: bool) -> Iterator[tuple[str, str]]:
    """Yield the name of each suspect column, and what it encodes, alone or with others."""
    covariates, rows = patients.covariates, np.flatnonzero(~patients.is_missing)
    for covariate in covariates:
        name = covariate.source.name
        is_named = _has_name(name, _POST_BASELINE_NAME)
        if is_named and abs(compute_rank_z(covariate.values, patients.treated)) > _MIN_NAMED_Z:
            yield name, "is named as a later measurement, and differs by arm"
        if covariate.source.kind != "number" and _has_name(name, _DEATH_NAME):
            yield name, "is named as a death, which belongs in the outcome (see `death`)"
    if is_numeric:
        found = fit_combination(covariates, rows, patients.outcome)
        if found and _is_reproduced(patients.outcome[rows], found.values[rows]):
            yield _describe_combination(found, "all but determines the outcome")
        return
    is_event = patients.follow_up.is_event if patients.follow_up else patients.outcome == 0
    yield from _find_event_leaks(covariates, rows, is_event, is_timed=bool(patients.follow_up))
    if follow_up := patients.follow_up:
        test = ImmortalTimeTest(follow_up.time[rows], is_event[rows])
        for covariate in covariates:
            if covariate.is_flag and test.has_immortal_group(covariate.values.take(rows)):
                yield covariate.source.name, "has a value that rules out an early outcome event"
        yield from _find_time_leaks(covariates, rows[is_event[rows]], follow_up.time)


def _find_event_leaks(
    covariates: list[Covariate], rows: np.ndarray, is_event: np.ndarray, *, is_timed: bool
) -> Iterator[tuple[str, str]]:
    """Yield the leaks that show in who has the event, among the patients at the indices `rows`."""
    flags, problem = is_event[rows], "encodes follow-up, which the outcome event ends"
    # The event of interest is the failure, or a success that is rare. Censoring is neither.
    events = [flags, ~flags] if flags.mean() > 0.5 and not is_timed else [flags]
    for covariate in covariates:
        name, values = covariate.source.name, covariate.values.take(rows)
        if covariate.is_flag:
            if any(_is_pure(values == level, event) for event in events for level in (0, 1)):
                yield name, "has a value that occurs only with one outcome"
        elif any(_has_sharp_edge(values, event) for event in events) or (
            is_named_as_follow_up(name) and compute_rank_z(values, flags) < -_MIN_NAMED_Z
        ):
            yield name, problem
    balanced = np.r_[rows[flags][: SAMPLE_SIZE // 2], rows[~flags][: SAMPLE_SIZE // 2]]
    if found := fit_combination(covariates, balanced, is_event * 1.0):
        values = found.values[rows].round(9)
        if _is_separated(values, flags):
            yield _describe_combination(found, "all but determines the outcome")
        elif any(_has_sharp_edge(values, event) for event in events):
            yield _describe_combination(found, problem)


def _find_time_leaks(
    covariates: list[Covariate], rows: np.ndarray, time: np.ndarray
) -> Iterator[tuple[str, str]]:
    """Yield the leaks that show in the `time` of the events, which are at the indices `rows`.

    Among the censored, an entry date rightly correlates with time. Among events it stays near 0.5,
    like the strongest prognostic factors, while a count or a cost that accrues goes far beyond.
    """
    rows, problem = rows[:SAMPLE_SIZE], "encodes the time of the outcome event"
    if len(rows) < _MIN_PURE_COUNT or not np.ptp(time[rows]):
        return
    ranks = compute_ranks(time[rows])

    def is_correlated(values: np.ndarray, column_count: int) -> bool:
        margin = (2 + np.sqrt(2 * column_count * np.log(len(covariates)))) / np.sqrt(len(rows))
        limit = np.tanh(np.arctanh(_MIN_TIME_CORRELATION) + margin)
        return bool(
            np.ptp(values) and abs(np.corrcoef(compute_ranks(values), ranks)[0, 1]) >= limit
        )

    for covariate in covariates:
        if not covariate.is_flag and is_correlated(covariate.values[rows], 1):
            yield covariate.source.name, problem
    found = fit_combination(covariates, rows, time)
    if found and is_correlated(found.values[rows], len(found.names)):
        yield _describe_combination(found, problem)


def _describe_combination(combination: Combination, problem: str) -> tuple[str, str]:
    name, *others = combination.names
    return name, f"together with {', '.join(map(repr, others))} {problem}" if others else problem


def _is_reproduced(outcome: np.ndarray, predicted: np.ndarray) -> bool:
    """Test a fit by a quantile of its errors, since imputed covariates spoil it in some rows."""
    errors = np.abs([outcome - predicted, outcome - np.median(outcome)])
    residual, total = np.quantile(errors, 0.75, axis=1)
    return bool(residual < _MAX_RELATIVE_ERROR * total)


def _is_separated(values: np.ndarray, flags: np.ndarray) -> bool:
    """Test the area under the ROC curve, which a search can raise by chance if events are few."""
    area = compute_auc(values, flags)
    return bool(area >= MAX_AUC and compute_rank_z(values, flags) > _MIN_SEARCH_Z)


def _is_pure(is_member: np.ndarray, events: np.ndarray) -> bool:
    """Test whether every patient of a group has the event, beyond chance."""
    count = np.count_nonzero(is_member)
    if count < _MIN_PURE_COUNT or (is_member & ~events).any():
        return False
    return count * np.log(events.mean()) < MAX_LOG_PROBABILITY


def _has_sharp_edge(values: np.ndarray, events: np.ndarray) -> bool:
    """Test whether all patients beyond some value have the event, and those next to it do not.

    The risk that goes with a baseline covariate changes gradually.
    """
    if events.all() or not events.any():
        return False
    for signed in (values, -values.astype(float)):
        is_beyond = signed < signed.compress(~events).min()
        if (count := int(is_beyond.sum())) >= _MIN_PURE_COUNT:
            inside, inside_events = signed[~is_beyond], events[~is_beyond]
            last = min(max(count // 4, _MIN_PURE_COUNT), len(inside)) - 1
            is_adjacent = inside <= np.partition(inside, last)[last]
            adjacent_risk = (inside_events[is_adjacent].sum() + 1) / (is_adjacent.sum() + 1)
            if min(count, is_adjacent.sum()) * np.log(adjacent_risk) < MAX_LOG_PROBABILITY:
                return True
    return False


def is_named_as_follow_up(name: str) -> bool:
    return _has_name(name, _FOLLOW_UP_NAME) and not _has_name(name, _TIME_TO_BASELINE_NAME)


def _has_name(name: str, pattern: re.Pattern[str]) -> bool:
    """Test whether the words of `name` match `pattern`, and none says that it precedes day 0."""
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).casefold().strip()
    return bool(pattern.search(words)) and not _BASELINE_NAME.search(words)
