"""Groups of test rows by score, and the effect in each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from evimart.responders.fitted import FittedStudy
from evimart.responders.portable.fitted_score import FittedScore
from evimart.responders.scoring.scores import StudyScores
from evimart.responders.tables.curves import CURVE_COLUMNS, build_curve_tables, build_time_grid
from evimart.responders.tables.rows import (
    BOOLEAN,
    DOUBLE,
    EFFECT_COLUMNS,
    INTEGER,
    TEXT,
    Row,
    build_from_rows,
    concat_tables,
    describe_effect,
    describe_interval,
    list_interval_columns,
)
from evimart.responders.threads import limit_native_threads
from evimart.stats.balance import BalanceChecker
from evimart.stats.hazard_ratio import estimate_hazard_ratio
from evimart.stats.pseudo_outcomes import MIN_OBSERVED_COUNT

_SIGNIFICANCE = 0.05
_GROUPS = (("top", 20), ("top", 50), ("all", 100), ("bottom", 50), ("bottom", 20))
_SIGNS = {"top": 1, "all": 1, "bottom": -1}
_QUINTILES = np.arange(20, 101, 20)

_PREDICTED_MEANS = ("predicted_comparator", "predicted_treated")
_KEY_COLUMNS = {"method": TEXT, "side": TEXT, "percent": INTEGER, "score_group": TEXT}
_COLUMNS = {
    "position": INTEGER,
    "kind": TEXT,
    **_KEY_COLUMNS,
    "term": TEXT,
    "quintile": INTEGER,
    "patients": pa.int64(),
    **dict.fromkeys(("share", "cutoff", "lowest_score", "highest_score", "mean_score"), DOUBLE),
    **dict.fromkeys(_PREDICTED_MEANS, DOUBLE),
    **EFFECT_COLUMNS,
    **list_interval_columns("hazard_ratio"),
    "largest_difference": DOUBLE,
    "least_balanced": TEXT,
    "is_balanced": BOOLEAN,
}


@dataclass(frozen=True)
class _Group:
    keys: Row
    cutoff: float
    is_member: np.ndarray


@limit_native_threads()
def build_score_groups_table(fitted: FittedStudy | None, scores: StudyScores | None) -> pa.Table:
    """Estimate the effect in each score's extreme groups, percentiles and quintiles."""
    rows: list[Row] = []
    if fitted and scores and (test := fitted.populations.get("test")):
        checker = BalanceChecker(test.design, len(fitted.patients.covariates))
        for fit in scores.file.scores:
            values = scores.predict(fit, test.rows)
            rows += (_describe_group(fitted, fit, g, checker) for g in _list_groups(fit, values))
            if not fit.is_constant:
                rows += _describe_percentiles(fitted, scores, fit)
                rows += _describe_quintiles(fitted, fit, scores.x[test.rows])
    return build_from_rows(_COLUMNS, (row | {"position": n} for n, row in enumerate(rows, 1)))


@limit_native_threads()
def build_score_curves_table(fitted: FittedStudy | None, scores: StudyScores | None) -> pa.Table:
    """Estimate each arm's survival curve in each score's extreme groups."""
    columns, tables = _KEY_COLUMNS | CURVE_COLUMNS, list[pa.Table]()
    if fitted and scores and (test := fitted.populations.get("test")) and test.survival:
        grid = build_time_grid(fitted)
        for fit in scores.file.scores:
            for group in _list_groups(fit, scores.predict(fit, test.rows)):
                data = test.survival.select(group.is_member)
                tables += build_curve_tables(columns, group.keys, data, grid)
    return concat_tables(columns, tables)


def rank_rows(values: np.ndarray, percents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices by descending value, and the size of each top percent, ties included."""
    order = np.argsort(-values, kind="stable")
    ascending = -values[order]
    last = -(-percents * len(values) // 100) - 1
    return order, np.searchsorted(ascending, ascending[last], side="right")


def _list_groups(fit: FittedScore, values: np.ndarray) -> Iterator[_Group]:
    for side, percent in [("all", 100)] if fit.is_constant else _GROUPS:
        order, (end,) = rank_rows(_SIGNS[side] * values, np.array([percent]))
        is_member = np.zeros(len(values), bool)
        is_member[order[:end]] = True
        label = "All" if side == "all" else f"{side.capitalize()} {percent}%"
        keys = {"method": fit.method, "side": side, "percent": percent, "score_group": label}
        yield _Group(keys, values[order[end - 1]], is_member)


def _describe_group(
    fitted: FittedStudy, fit: FittedScore, group: _Group, checker: BalanceChecker
) -> Row:
    test, study, is_member = fitted.populations["test"], fitted.study, group.is_member
    effect = fitted.get_pseudo_outcomes("test").estimate_effect(
        fit.measure, np.flatnonzero(is_member)
    )
    row = group.keys | describe_effect(effect) | {"kind": "group", "cutoff": group.cutoff}
    row |= {"patients": is_member.sum(), "share": is_member.mean()}
    arms = is_member & ~test.treated, is_member & test.treated
    if fitted.patients.covariates and min(arm.sum() for arm in arms) >= MIN_OBSERVED_COUNT:
        balance = checker.compare_groups(*arms, test.weights.treatment)
        differences = np.abs(balance.after)
        row["largest_difference"] = differences.max()
        row["least_balanced"] = fitted.patients.covariates[differences.argmax()].label
        row["is_balanced"] = balance.is_within_chance(_SIGNIFICANCE / len(_GROUPS))
    if test.survival:
        ratio = estimate_hazard_ratio(test.survival.select(is_member), study.ties)
        row |= describe_interval("hazard_ratio", ratio)
    return row


def _describe_percentiles(
    fitted: FittedStudy, scores: StudyScores, fit: FittedScore
) -> Iterator[Row]:
    """Yield the targeting curve of the score, and of each term of its effect alone."""
    labels = [covariate.label for covariate in scores.file.covariates]
    x, keys = (
        scores.x[fitted.populations["test"].rows],
        {"kind": "percentile", "method": fit.method},
    )
    yield from (keys | row for row in _scan_percentiles(fitted, fit, fit.predict(x), 1, 1))
    _, card, coefficients = fit.components[-1]
    for term, coefficient in zip(card.terms, coefficients, strict=True):
        # A flag gives the same group at most percents: keep each group once, at its own size.
        rows = _scan_percentiles(fitted, fit, term.evaluate(x), np.sign(coefficient), 5)
        distinct = {(row["side"], row["patients"]): row for row in rows}
        yield from (keys | {"term": term.format_label(labels)} | row for row in distinct.values())


def _scan_percentiles(
    fitted: FittedStudy, fit: FittedScore, values: np.ndarray, sign: float, step: int
) -> Iterator[Row]:
    percents, outcomes = np.arange(step, 101, step), fitted.get_pseudo_outcomes("test")
    for side in ("top", "bottom"):
        order, ends = rank_rows(_SIGNS[side] * sign * values, percents)
        effects = outcomes.estimate_cumulative_effects(fit.measure, order, ends)
        for percent, end, effect in zip(percents, ends, effects, strict=True):
            yield (
                {"side": side, "percent": percent, "cutoff": values[order[end - 1]]}
                | {"patients": end, "share": end / len(values)}
                | describe_effect(effect)
            )


def _describe_quintiles(fitted: FittedStudy, fit: FittedScore, x: np.ndarray) -> Iterator[Row]:
    """Yield a row for each quintile of the score, or fewer where scores are tied."""
    outputs = fit.predict_outputs(x)
    order, ends = rank_rows(-(values := outputs["score"]), _QUINTILES)
    for quintile, rows in enumerate(np.split(order, np.unique(ends)[:-1]), 1):
        effect = fitted.get_pseudo_outcomes("test").estimate_effect(fit.measure, rows)
        yield (
            {"kind": "quintile", "method": fit.method, "quintile": quintile, "patients": len(rows)}
            | {"lowest_score": values[rows].min(), "highest_score": values[rows].max()}
            | {"mean_score": values[rows].mean()}
            | {name: outputs[name][rows].mean() for name in _PREDICTED_MEANS if name in outputs}
            | describe_effect(effect)
        )
