"""Applying a published score to one patient."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from functools import cache, lru_cache
from math import exp, hypot, isclose
from typing import Any

import duckdb
import numpy as np

from evimart.io.sql import quote_identifier
from evimart.responders.benefit.model import OutcomeFormula, Prediction
from evimart.results.queries.scores import ScoreData
from evimart.results.queries.study import get_summary
from evimart.results.rows import Row
from evimart.results.snapshot import Snapshot
from evimart.results.views.benefit import format_points, get_outcome_noun
from evimart.results.views.blocks import Block, Card, Cards, Table, Text
from evimart.results.views.formatting import format_number
from evimart.results.views.scale import (
    format_outcome,
    format_score,
    get_arm_labels,
    get_gain_scale,
    get_scale,
)

_EPOCH, _DAYS_PER_YEAR = date(1970, 1, 1), 365.25  # a variable holds a date as a year
_CALIBRATION_NOTE = (
    "The first interval is from a straight line through the test set's effects against the score; "
    "the second assumes no line. Both are for an average over patients, who may differ in ways "
    "that the score does not capture."
)


def list_score_variables(results: Snapshot, score: ScoreData) -> list[Row]:
    names = {name for term in score.terms for name in term.variables}
    variables = [row for row in results.get_rows("responders.variables") if row.variable in names]
    return sorted(variables, key=lambda row: (row.kind == "flag", row.label))


def get_typical_value(variable: Row) -> object:
    if variable.kind == "category":
        return variable.levels[0]
    if variable.kind == "date":
        return _convert_to_date(variable.typical)
    if variable.kind == "flag":
        return int(bool(variable.typical))
    return min(max(float(f"{variable.typical:.3g}"), variable.low), variable.high)


def find_input_problems(
    results: Snapshot, variables: Sequence[Row], values: Mapping[str, object]
) -> list[str]:
    """Describe each value, and each pair of values, that the study gives no basis to score."""
    by_name = {row.variable: row for row in variables}
    known = {
        name: _EPOCH.year + (value - _EPOCH).days / _DAYS_PER_YEAR if type(value) is date else value
        for name, value in values.items()
        if value is not None
    }
    problems = [
        f"{row.label} must be from {_format_value(row, row.low)} to "
        f"{_format_value(row, row.high)}, the range in the study."
        for row in variables
        if isinstance(value := known.get(row.variable), float) and not row.low <= value <= row.high
    ]
    absent = results.get_rows("responders.absent_combinations")
    # For each pair of variables, the widest of the regions that the patient is in.
    regions = {
        (row.variable_a, row.variable_b): row
        for row in sorted(absent, key=lambda row: row.expected_patients)
        if _meets_condition(row, "a", known) and _meets_condition(row, "b", known)
    }
    for row in regions.values():
        first, second = (_describe_condition(row, side, by_name) for side in "ab")
        problems.append(f"No patient in the study has both '{first}' and '{second}'.")
    return problems


def _meets_condition(row: Row, side: str, values: Mapping[str, Any]) -> bool:
    if (value := values.get(row.get(f"variable_{side}"))) is None:
        return False
    if (level := row.get(f"level_{side}")) is not None:
        return value == level
    return row.get(f"low_{side}", value) <= value <= row.get(f"high_{side}", value)


def _describe_condition(row: Row, side: str, variables: Mapping[str, Row]) -> str:
    variable, low = variables[row.get(f"variable_{side}")], row.get(f"low_{side}")
    text = row.get(f"level_{side}")
    if variable.kind == "flag":
        text = "yes" if low else "no"
    elif text is None:
        limit = _format_value(variable, row.get(f"high_{side}", low))
        text = f"at most {limit}" if low is None else f"at least {limit}"
    return f"{variable.label}: {text}"


def _format_value(variable: Row, value: float) -> str:
    return str(_convert_to_date(value)) if variable.kind == "date" else f"{value:g}"


def _convert_to_date(year: float) -> date:
    return _EPOCH + timedelta(round((year - _EPOCH.year) * _DAYS_PER_YEAR))


@lru_cache(maxsize=1_000, typed=True)
def _evaluate_sql(expression: str, /, **values: object) -> float:
    """Evaluate a published SQL `expression` on one row of `values`."""
    columns = ", ".join(f"? as {quote_identifier(name)}" for name in values)
    with _connect_sandbox().cursor() as cursor:
        cursor.execute("pragma disable_optimizer")  # it takes longer than one row does
        query = f"select ({expression})::double from (select {columns})"
        return cursor.execute(query, list(values.values())).fetchall()[0][0]


@cache
def _connect_sandbox() -> duckdb.DuckDBPyConnection:
    """Open a database for the SQL of a results file, which may be someone else's."""
    return duckdb.connect(config={"enable_external_access": False, "threads": 1})


def build_prediction_blocks(
    results: Snapshot, score: ScoreData, values: Mapping[str, object]
) -> list[Block]:
    """Show one patient's score, with the outcomes of test patients who had a similar one."""
    summary, test = get_summary(results), score.test
    # A term gets only its own variables, so that it stays cached when another one changes.
    term_values = [
        _evaluate_sql(term.sql, **{name: values[name] for name in term.variables})
        for term in score.terms
    ]
    if None in term_values:
        return [Text("The score is undefined for these values.", "bad")]
    point_totals = {"risk": 0.0, "effect": 0.0}
    rows = []
    for term, value in zip(score.terms, term_values, strict=True):
        row = {"Term": term.label}
        row["Value"] = ("Yes" if value else "No") if term.is_binary else f"{value:g}"
        if score.has_points:
            row |= {"Risk points": "", "Effect points": ""}
            points = term.points * value / term.points_per
            point_totals[term.component] += points
            row[f"{term.component.capitalize()} points"] = format_points(points)
        else:
            row["Coefficient"] = format_number(term.coefficient)
            row["Adds to the score"] = format_number(term.coefficient * value)
        rows.append(row)
    cutoff = ""
    if test.cutoff is not None:
        cutoff = f"The suggested cut-off is {format_score(summary, test, test.cutoff)}"
    if score.has_points:
        prediction = _predict_outcomes(results, point_totals["risk"], point_totals["effect"])
        total, means = float(prediction.gain), [prediction.treated, prediction.comparator]
        bullets = _describe_arms(summary, get_outcome_noun(summary), list(map(float, means)))
        cards = [
            Card("Points", "Risk {}, effect {}".format(*map(format_points, point_totals.values()))),
            Card("Predicted gain", format_score(summary, test, total), cutoff, bullets=bullets),
        ]
    else:
        total = _evaluate_sql(test.sql, **values)
        cards = [Card("Score", format_number(total), cutoff)]
    calibrated = _build_calibrated_cards(summary, score, total)
    return [
        Text(_describe_recommendation(summary, total, test.cutoff), "lead"),
        Cards(cards),
        Cards(calibrated + _build_observed_cards(summary, score, total)),
        Text(_CALIBRATION_NOTE * bool(calibrated)),
        Table(rows),
    ]


def _predict_outcomes(results: Snapshot, risk_points: float, effect_points: float) -> Prediction:
    """Apply the published formula. Its SQL repeats every term, and takes a second to bind."""
    summary, [model] = get_summary(results), results.get_rows("responders.benefit_model")
    parameters = {name: value for name, value in vars(model).items() if not name.endswith("_sql")}
    direction = -1 if summary.outcome_kind == "binary" else summary.direction  # of a risk
    formula = OutcomeFormula(direction=direction, **parameters)  # type: ignore[arg-type]
    return formula.predict(np.array(risk_points), np.array(effect_points))


def _describe_recommendation(summary: Row, value: float, cutoff: float | None) -> str:
    if cutoff is None:
        return "No cut-off of this score did better than treating everyone alike."
    if value >= cutoff or isclose(value, cutoff):  # the cut-off is often a patient's exact score
        return f"At or above the cut-off: the suggested rule chooses {summary.treated_label}."
    return f"Below the cut-off: the suggested rule chooses {summary.comparator_label}."


def _describe_arms(summary: Row, noun: str, means: Sequence[float]) -> list[str]:
    arms = zip(get_arm_labels(summary), means, strict=True)
    return [f"{noun}, {arm}: {format_outcome(summary, mean)}" for arm, mean in arms]


def _build_calibrated_cards(summary: Row, score: ScoreData, value: float) -> list[Card]:
    """Build a card for the effect at the score `value`, read from the test set's line."""
    test = score.test
    if test.get("central_benefit_low") is None or test.slope_low is None:
        return []
    distance = value - test.central_score
    benefit = test.central_benefit + test.slope * distance
    margins = test.central_benefit - test.central_benefit_low, test.slope - test.slope_low
    margin = hypot(margins[0], margins[1] * distance)
    scale = get_gain_scale(summary) if score.has_points else get_scale(summary, test)
    effects = [scale.direction * (benefit + sign * margin) for sign in (-1, 0, 1)]
    low, estimate, high = sorted(map(exp, effects) if scale.is_ratio else effects)
    text = scale.format_effect(Row(estimate=estimate, ci_low=low, ci_high=high))
    return [Card("At this score, calibrated in the test set", text, f"{scale.title} (95% CI)")]


def _build_observed_cards(summary: Row, score: ScoreData, value: float) -> list[Card]:
    """Build a card for the quintile of the test set whose scores are nearest to `value`."""
    groups = [group for group in score.calibration if group.ci_low is not None]
    if not groups:
        return []
    group = min(groups, key=lambda g: max(g.lowest_score - value, value - g.highest_score))
    scale, means = get_scale(summary, group), [group.treated_mean, group.comparator_mean]
    if summary.outcome_kind == "binary":
        means = [1 - mean for mean in means]
    label = f"Observed in the {group.patients:,} test patients with the nearest scores"
    if score.has_points:
        low, high = sorted(summary.direction * limit for limit in (group.ci_low, group.ci_high))
        scale = get_gain_scale(summary)
        gain = Row(estimate=summary.direction * group.estimate, ci_low=low, ci_high=high)
        # Patients with a similar gain can have very different risks, so theirs aren't shown.
        return [Card(label, scale.format_effect(gain), f"{scale.title} (95% CI)")]
    bullets = _describe_arms(summary, get_outcome_noun(summary), means)
    return [Card(label, scale.format_effect(group), f"{scale.title} (95% CI)", bullets=bullets)]
