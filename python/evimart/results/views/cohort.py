"""The attrition flow chart."""

from collections.abc import Sequence

from evimart.results.charts.diagrams import FlowStep, draw_flow_chart
from evimart.results.rows import Row
from evimart.results.views.blocks import Figure
from evimart.results.views.formatting import MASKED_TEXT


def list_attrition_steps(attrition: Sequence[Row]) -> list[FlowStep]:
    """List the boxes. After a masked count, the next one shown covers the rules of both."""
    steps, previous_count, rule_count = [], None, 0
    for row in attrition:
        rule_count += 1
        notes = [] if row.is_applied else ["Not applied: the source lacks the data"]
        if row.patients is not None:
            if previous_count is not None and previous_count > row.patients:
                rules = f" by these {rule_count} rules" if rule_count > 1 else ""
                notes.append(f"Excluded{rules} (n = {previous_count - row.patients:,})")
            previous_count, rule_count = row.patients, 0
        count = MASKED_TEXT if row.patients is None else f"n = {row.patients:,}"
        steps.append(FlowStep(f"{row.rule} ({count})", "\n".join(notes)))
    return steps


def describe_look_ahead(attrition: Sequence[Row]) -> str:
    rule_count = sum(bool(row.get("is_look_ahead")) and row.is_applied for row in attrition)
    if not rule_count:
        return ""
    rules = "One criterion reads" if rule_count == 1 else f"{rule_count} criteria read"
    return (
        f"{rules} data after the index date (see the attrition). Eligibility then depends on what "
        "happened after treatment began: a selection bias that weighting can't remove."
    )


def build_attrition_figure(attrition: Sequence[Row]) -> Figure:
    chart = draw_flow_chart(list_attrition_steps(attrition), (560, 270))
    return Figure("attrition", "Patients remaining after each eligibility criterion", chart)
