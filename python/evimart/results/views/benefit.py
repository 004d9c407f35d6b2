"""Baseline risk against benefit, and the look-up table of the benefit score."""

from collections.abc import Sequence

from evimart.results.charts.effects import draw_forest, is_plottable
from evimart.results.rows import Row
from evimart.results.views.blocks import Block, Figure, Table, Text
from evimart.results.views.formatting import format_interval, format_number
from evimart.results.views.scale import format_outcome, get_gain_scale


def get_outcome_noun(summary: Row) -> str:
    return "Risk" if summary.outcome_kind == "binary" else "Mean"


def label_quarters(quarters: Sequence[Row]) -> dict[str, Row]:
    """Key each quarter's gain, as an estimate with its interval, by the quarter's label."""
    suffixes = {1: ", best prognosis", len(quarters): ", worst prognosis"}
    return {
        f"Quartile {row.quarter}{suffixes.get(row.quarter, '')}": Row(
            estimate=row.gain, ci_low=row.gain_low, ci_high=row.gain_high
        )
        for row in quarters
    }


def build_risk_quarter_blocks(
    summary: Row, quarters: Sequence[Row], *, has_counts: bool = False
) -> list[Block]:
    scale, noun = get_gain_scale(summary), get_outcome_noun(summary)
    gains, rows = label_quarters(quarters), []
    for (label, gain), quarter in zip(gains.items(), quarters, strict=True):
        row = {"Baseline risk": label} | (
            {"Patients": f"{quarter.patients:,}"} if has_counts else {}
        )
        for arm in ("treated", "comparator"):
            heading = f"{noun}, {summary.get(f'{arm}_label')}"
            row[heading] = format_outcome(summary, quarter.get(f"{arm}_outcome"))
        row[f"{scale.title} (95% CI)"] = scale.format_effect(gain)
        if any(other.ratio is not None for other in quarters):
            ratio = format_interval(quarter.ratio, quarter.ratio_low, quarter.ratio_high)
            row[f"{noun} ratio (95% CI)"] = ratio
        rows.append(row)
    if not any(is_plottable(scale, gain) for gain in gains.values()):
        return []
    note = "All patients, by quartile of their cross-fitted baseline risk."
    figure = Figure("baseline risk", "Benefit by baseline risk", draw_forest(scale, gains))
    return [Text(note), figure, Table(rows)]


def build_lookup_blocks(summary: Row, cells: Sequence[Row]) -> list[Block]:
    """Tabulate the predicted gain, with a row for each total of risk points."""
    scale = get_gain_scale(summary)
    effect_totals = sorted({cell.effect_points for cell in cells})
    headings = {total: f"{total:g}" for total in effect_totals}
    if len(headings) == 1:
        headings = dict.fromkeys(headings, scale.title)
    rows: dict[float, dict[str, str]] = {}
    for cell in sorted(cells, key=lambda cell: cell.risk_points):
        baseline = f"{get_outcome_noun(summary)}, {summary.comparator_label}"
        row = {"Risk points": f"{cell.risk_points:g}"}
        row[baseline] = format_outcome(summary, cell.predicted_comparator)
        row = rows.setdefault(cell.risk_points, row | dict.fromkeys(headings.values(), ""))
        row[headings[cell.effect_points]] = scale.format_value(cell.gain)
    unit = ", in percentage points," if scale.is_share else ""
    columns = " and effect points (columns)" if len(effect_totals) > 1 else ""
    note = f"The predicted gain with {summary.treated_label}{unit} by risk points (rows){columns}."
    return [Text(note), Table(list(rows.values()))] if rows else []


def format_points(points: float) -> str:
    return f"{points:z,.1f}".removesuffix(".0") if abs(points) < 1e6 else format_number(points)
