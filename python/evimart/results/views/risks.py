"""Absolute risks, deaths and time to event."""

from itertools import batched

from evimart.results.charts.curves import draw_curves
from evimart.results.queries.study import StudyData
from evimart.results.rows import Row
from evimart.results.views.blocks import Block, Columns, Figure, Heading, Table, Text
from evimart.results.views.curves import THINNED_CURVES_NOTE, build_survival_blocks
from evimart.results.views.formatting import (
    format_count,
    format_identifier,
    format_interval,
    format_number,
)
from evimart.results.views.study import label_estimates


def build_risk_blocks(study: StudyData) -> list[Block]:
    """Tabulate each cause's events, risk and cause-specific hazard ratio, by arm."""
    summary = study.summary
    horizon = summary.get("horizon_label", "")
    rows = []
    for risk in study.risks:
        for arm in ("treated", "comparator"):
            row = {
                "Outcome": format_identifier(risk.label) if arm == "treated" else "",
                "Arm": summary.get(f"{arm}_label"),
                "Patients": format_count(risk.get(f"{arm}_patients")),
                "Events": format_count(risk.get(f"{arm}_events"), risk.get("is_rounded", False)),
            }
            if summary.time_label:
                heading = f"Person-{summary.get('time_unit', 'time')}"
                row[heading] = format_number(risk.get(f"{arm}_person_time"))
            figures = (risk.get(f"{arm}_risk{end}") for end in ("", "_low", "_high"))
            row[f"Risk {horizon}, % (95% CI)".replace(" ,", ",")] = format_interval(
                *figures, is_share=True
            )
            if summary.time_label:
                ratio = risk.hazard_ratio, risk.hazard_ratio_low, risk.hazard_ratio_high
                row["Hazard ratio (95% CI)"] = format_interval(*ratio) if arm == "treated" else ""
            rows.append(row)
    if not rows:
        return []
    note = f"Counts are crude, and risks are {'weighted' if summary.covariates else 'crude too'}."
    if summary.time_label:
        note += (
            " Risks are cumulative incidences (Aalen-Johansen). Hazard ratios are cause-specific; "
            f"below 1 favours {summary.treated_label}."
        )
    return [Heading("Absolute risks"), Table(rows, 2), Text(note)]


def build_incidence_figure(study: StudyData, risk: Row) -> Figure:
    curves = study.incidence[study.incidence.cause == risk.cause]
    domain = 0, min(max(1.05 * curves.ci_high.max(), 0.01), 1)
    title = format_identifier(risk.label)
    chart = draw_curves(
        study.summary,
        curves,
        domain,
        column="incidence",
        title=title,
        is_stepped=not study.is_masked,
    )
    return Figure(f"incidence {risk.cause}", f"Cumulative incidence: {risk.label}", chart)


def build_time_to_event_blocks(study: StudyData) -> list[Block]:
    if not study.hazard_ratios:
        return []
    summary = study.summary
    ratios = "; ".join(
        f"{label.lower()} {format_interval(ratio.estimate, ratio.ci_low, ratio.ci_high)}"
        for label, ratio in label_estimates(summary, study.hazard_ratios).items()
    )
    event = summary.get("event_label", "the event")
    blocks: list[Block] = [
        Heading("Time to event"),
        Text(
            f"Hazard ratio of {event}: {ratios}. Below 1 favours {summary.treated_label}.", "body"
        ),
        *build_survival_blocks(summary, study.curves, study.is_masked),
    ]
    if summary.get("has_deaths") and len(study.incidence):
        causes = set(study.incidence.cause) - {"event_or_death"}
        figures = [[build_incidence_figure(study, r)] for r in study.risks if r.cause in causes]
        blocks += [Columns(pair) for pair in batched(figures, 2, strict=False)]
        note = "Cumulative incidence by cause (Aalen-Johansen), with 95% bands."
        blocks.append(Text(f"{note} {THINNED_CURVES_NOTE}" if study.is_masked else note))
    return blocks
