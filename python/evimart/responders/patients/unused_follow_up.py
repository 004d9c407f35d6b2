"""Refusing a study without a `time` or a `death` if its table shows that it needs one."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.claims.data_checks import format_skip_hint
from evimart.errors import InputError
from evimart.io.names import filter_columns, normalize_name
from evimart.responders.patients.follow_up_leaks import is_named_as_follow_up
from evimart.responders.study import Study
from evimart.stats.ranks import compute_auc, compute_rank_z

_DEATH_NAMES = ("died", "dead", "death", "deceased")
FOLLOW_UP_PATTERNS = (
    *("*follow*", "*fu*", "*time*", "*day*", "*weeks*", "*months*", "*years*", "*tte*"),
    *("*cens*", "*cnsr*", "*event*", "*last*", "*status*"),
    *_DEATH_NAMES,
)
"""Patterns for the columns that these checks read."""

_CENSORED_NAME = re.compile(
    r"surv(ival)?(time|days|months|years)|^(time|days|weeks|months)to(?!tal)"
)
_EVENT_FLAG_NAME = re.compile("(os|pfs|dfs)?(event|status|cnsr|cens(or(ed|ing)?)?)")
_TIME_NAME = re.compile("(os|pfs|dfs|fu|followup)?(time|days|weeks|months|years)|os|pfs|dfs|aval")
_MIN_Z = 5
_MIN_AUC_DIFFERENCE = 0.05


def check_unused_follow_up(path: Path, table: pa.Table, rows: pa.Table, study: Study) -> None:
    """Refuse an outcome that is a censored time, or that unequal follow-up biases.

    Args:
        path: The table's file.
        table: Its columns that have no role.
        rows: The cohort's rows, as `Cohort` describes them.
        study: The study.
    """
    if study.time or "follow_up_times" in study.skip_checks:
        return
    hint = format_skip_hint("follow_up_times")
    if study.is_numeric and _is_censored_time(normalize_name(study.outcome or ""), table):
        raise InputError(
            f"outcome: '{study.outcome}' seems to be a time that censoring can end, and its mean "
            f"would be biased. Give it as `time`, with the event flag as `outcome`. {hint}"
        )
    is_biased = _is_total_biased if study.is_numeric else _is_risk_biased
    for name in filter(is_named_as_follow_up, table.column_names):
        if is_biased(*_read_known_rows(table[name].take(rows["source_row"]), rows)):
            remedy = "Give a rate as the outcome" if study.is_numeric else f"Set `time: {name}`"
            raise InputError(
                f"{path}, column '{name}': follow-up is longer in one arm, which had more time for "
                f"the outcome. {remedy}. {hint}"
            )


def check_unused_deaths(path: Path, table: pa.Table, rows: pa.Table, study: Study) -> None:
    """Refuse deaths that count as successes more often in one arm. The arguments are as above."""
    if study.death or study.is_numeric or "follow_up_times" in study.skip_checks:
        return
    successes = rows.filter(rows["outcome"].to_numpy() == 1)
    treated = successes["treated"].to_numpy()
    for name in filter_columns(table.column_names, _DEATH_NAMES):
        text = table[name].take(successes["source_row"]).cast(pa.string()).fill_null("")
        is_dead = pc.match_substring_regex(text, "^(1|y|yes|true)$", ignore_case=True).to_numpy()
        if is_dead.any() and abs(compute_rank_z(is_dead * 1.0, treated)) > _MIN_Z:
            raise InputError(
                f"{path}, column '{name}': patients who died without the event count as "
                "successes, and one arm has more of them. Give them their own value of `outcome`, "
                f"and set `death` to it. {format_skip_hint('follow_up_times')}"
            )


def _is_censored_time(outcome_name: str, table: pa.Table) -> bool:
    """Test the outcome's normalized name and, if that only says time, for a flag of events."""
    if _TIME_NAME.fullmatch(outcome_name):
        return any(_EVENT_FLAG_NAME.fullmatch(normalize_name(name)) for name in table.column_names)
    return bool(_CENSORED_NAME.search(outcome_name))


def _read_known_rows(times: pa.ChunkedArray, rows: pa.Table) -> tuple[np.ndarray, ...]:
    """Return the time, the outcome and the arm of the living patients who have all three."""
    text = pc.replace_substring(times.cast(pa.string()), ",", ".")
    numbers = pc.if_else(pc.match_substring_regex(text, r"^\d+(\.\d+)?$"), text, None)
    time, outcome = numbers.cast(pa.float64()).to_numpy(), rows["outcome"].to_numpy()
    is_known = ~np.isnan(time + outcome)
    if "is_death" in rows.column_names:  # a treatment can shorten follow-up by its effect on death
        is_known &= ~rows["is_death"].to_numpy()
    return time[is_known], outcome[is_known], rows["treated"].to_numpy()[is_known]


def _is_risk_biased(time: np.ndarray, outcome: np.ndarray, treated: np.ndarray) -> bool:
    is_success = outcome == 1
    # An outcome that is read on a fixed day is unrelated to the time, or else splits it there.
    return (
        any(_has_rank_difference(time[arm], is_success[arm]) for arm in (treated, ~treated))
        and time[~is_success].max() > time[is_success].min()
        and _has_rank_difference(time[is_success], treated[is_success])
    )


def _is_total_biased(time: np.ndarray, outcome: np.ndarray, treated: np.ndarray) -> bool:
    """Test whether `outcome` accrues with `time` within an arm, as a count or a cost does."""
    if not _has_rank_difference(time, treated) or outcome.min() < 0:
        return False
    for arm in (treated, ~treated):
        short, long = np.quantile(time[arm], [0.2, 0.8])
        if outcome[arm & (time <= short)].mean() < 0.5 * outcome[arm & (time >= long)].mean():
            return True
    return False


def _has_rank_difference(values: np.ndarray, flags: np.ndarray) -> bool:
    is_significant = len(values) and abs(compute_rank_z(values, flags)) > _MIN_Z
    return bool(is_significant and abs(compute_auc(values, flags) - 0.5) > _MIN_AUC_DIFFERENCE)
