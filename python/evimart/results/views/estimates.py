"""Every outcome, subgroup, sensitivity analysis and negative control, as forest plots."""

from collections.abc import Callable, Sequence

from evimart.results.charts.effects import draw_forest, draw_funnel, is_plottable
from evimart.results.rows import Row
from evimart.results.views.blocks import Block, Figure, Heading, Table, Text
from evimart.results.views.formatting import (
    format_count,
    format_identifier,
    format_interval,
    format_number,
    format_p_value,
    format_standardised_difference,
)
from evimart.results.views.scale import EffectScale

_MEASURE_LABELS = {"rmst_difference": "Difference in restricted mean survival time"}
# In order of preference, for a plot that shows one measure of each outcome.
_PREFERRED_MEASURES = ("hazard_ratio", "risk_ratio", "mean_difference")


def get_measure_label(measure: str) -> str:
    return _MEASURE_LABELS.get(measure, format_identifier(measure))


def get_estimate_scale(summary: Row, measure: str) -> EffectScale:
    """Return the scale of a measure of the event, for which lower is better."""
    direction = -1
    if measure == "rmst_difference":
        direction = 1
    elif measure.startswith("mean_"):
        direction = summary.direction if summary.outcome_kind == "numeric" else 0
    is_ratio, is_share = measure.endswith("_ratio"), measure == "risk_difference"
    label = get_measure_label(measure)
    return EffectScale(label, is_ratio, is_share, direction, summary.treated_label)


def list_measures(estimates: Sequence[Row]) -> list[str]:
    """List the measures of the outcomes, the preferred one first."""
    present = [row.measure for row in estimates if row.role != "negative_control"]
    return list(dict.fromkeys([*(m for m in _PREFERRED_MEASURES if m in present), *present]))


def _is_main(row: Row) -> bool:
    return (row.analysis, row.subgroup) == ("primary", "all")


def build_outcome_blocks(
    summary: Row, estimates: Sequence[Row], measure: str, *, has_counts: bool
) -> list[Block]:
    """Build a section each for the outcomes, the subgroups and the sensitivity analyses."""
    rows = [row for row in estimates if row.measure == measure and row.role != "negative_control"]
    outcomes = list(dict.fromkeys(row.outcome for row in rows))
    rows.sort(key=lambda row: outcomes.index(row.outcome))

    def build_section(title: str, selected: list[Row], label: Callable[[Row], str]) -> list[Block]:
        effects = {}
        for row in selected:
            is_named = len(outcomes) > 1 or row.role != "primary" or not label(row)
            parts = [format_identifier(row.outcome_label) * is_named, label(row)]
            effects[": ".join(filter(None, parts))] = row
        return _build_forest_section(summary, title, effects, has_counts)

    blocks = build_section("Outcomes", list(filter(_is_main, rows)), lambda _: "")
    by_subgroup = [row for row in rows if row.analysis == "primary"]
    if not all(map(_is_main, by_subgroup)):
        blocks += build_section(
            "Subgroups", by_subgroup, lambda row: "All patients" if _is_main(row) else row.subgroup
        )
    by_analysis = [row for row in rows if row.subgroup == "all"]
    if not all(map(_is_main, by_analysis)):
        blocks += build_section(
            "Sensitivity analyses", by_analysis, lambda row: format_identifier(row.analysis)
        )
    return blocks


def _build_forest_section(
    summary: Row, title: str, effects: dict[str, Row], has_counts: bool
) -> list[Block]:
    if not effects:
        return []
    rows = list(effects.values())
    scale = get_estimate_scale(summary, rows[0].measure)
    has_events = any(row.treated_events is not None for row in rows)
    table, count_label = [], "events / patients" if has_events else "patients"
    for label, row in effects.items():
        cells = {title: label}
        if has_counts:
            for arm in ("treated", "comparator"):
                events, patients = row.get(f"{arm}_events"), row.get(f"{arm}_patients", 0)
                text = f"{patients:,}" if events is None else f"{events:,.0f} / {patients:,}"
                cells[f"{summary.get(f'{arm}_label')}, {count_label}"] = text
        cells[f"{scale.title} (95% CI)"] = scale.format_effect(row)
        if any(other.calibrated_estimate is not None for other in rows):
            limits = row.calibrated_ci_low, row.calibrated_ci_high
            cells["Calibrated (95% CI)"] = format_interval(row.calibrated_estimate, *limits)
        if any(other.interaction_p_value is not None for other in rows):
            cells["Interaction p-value"] = format_p_value(row.interaction_p_value)
        table.append(cells)
    blocks: list[Block] = [Heading(f"{title}: {scale.label.lower()}")]
    if sum(is_plottable(scale, row) for row in rows) > 1:
        blocks.append(Figure(f"{title} {rows[0].measure}", title, draw_forest(scale, effects)))
    notes = [f"{label}: {row.note}" for label, row in effects.items() if row.note]
    return [*blocks, Table(table), Text(" ".join(notes))]


def is_rate_row(row: Row) -> bool:
    """Return whether `row` is in the table of rates, the only one whose counts the report shows."""
    return _is_main(row) and row.role != "negative_control" and row.measure == "rate_difference"


def build_rate_blocks(summary: Row, estimates: Sequence[Row]) -> list[Block]:
    """Tabulate each outcome's events, person-years and rates in the primary analysis."""
    rows = [
        {
            "Outcome": format_identifier(row.outcome_label),
            "Arm": summary.get(f"{arm}_label"),
            "Events": format_count(row.get(f"{arm}_events"), row.get("is_rounded", False)),
            "Person-years": format_number(row.get(f"{arm}_person_years")),
            "Rate per 100 person-years": "≈ " * row.get("is_rounded", False)
            + format_number(100 * row.get(f"{arm}_rate")),
        }
        for row in filter(is_rate_row, estimates)
        for arm in ("treated", "comparator")
        if row.get(f"{arm}_person_years") and row.get(f"{arm}_rate") is not None
    ]
    note = "Counts and person-years are crude." + " Rates are adjusted." * bool(summary.covariates)
    return [Heading("Events, person-years and rates"), Table(rows, 2), Text(note)] if rows else []


def build_control_blocks(
    summary: Row, estimates: Sequence[Row], analyses: Sequence[Row], *, has_counts: bool
) -> list[Block]:
    """Show the negative controls of the primary analysis, and the empirical null that they give."""
    controls = [row for row in estimates if _is_main(row) and row.role == "negative_control"]
    null = next((row for row in analyses if _is_main(row) and row.null_mean is not None), None)
    present = [row.measure for row in controls]
    measures = [null.null_measure] if null else [m for m in _PREFERRED_MEASURES if m in present]
    if not measures or measures[0] not in present:
        return []
    effects = {
        format_identifier(row.outcome_label): row for row in controls if row.measure == measures[0]
    }
    blocks = _build_forest_section(summary, "Negative controls", effects, has_counts)
    blocks.insert(1, Text("The treatment should not change these outcomes."))
    scale = get_estimate_scale(summary, measures[0])
    points = [row for row in effects.values() if is_plottable(scale, row)]
    if null and points:
        note = (
            f"The empirical null, from {null.control_count} negative controls, has a mean of "
            f"{format_number(null.null_mean)} and a standard deviation of "
            f"{format_number(null.null_sd)} on the log scale. The expected absolute systematic "
            f"error is {format_number(null.systematic_error)}. Calibrated intervals allow for it. "
            "An estimate inside the shaded band is compatible with this null."
        )
        chart = draw_funnel(scale, points, null)
        blocks += [Figure("calibration", "Negative controls by standard error", chart), Text(note)]
    return blocks


def build_analysis_blocks(analyses: Sequence[Row]) -> list[Block]:
    """Describe each analysis and subgroup, with its covariate balance."""
    rows = [
        {
            "Analysis": format_identifier(row.analysis),
            "Patients": "All" if row.subgroup == "all" else row.subgroup,
            "Description": row.description or "",
            "Balance": {True: "✓ Balanced", False: "✗ Not balanced", None: ""}[row.is_balanced],
            "Largest SMD": format_standardised_difference(row.max_standardised_difference),
        }
        for row in analyses
        if row.analysis == "primary" or row.subgroup == "all"
    ]
    return [Heading("Analyses"), Table(rows, 4)] if len(rows) > 1 else []
