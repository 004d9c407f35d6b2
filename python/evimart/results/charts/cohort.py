"""Covariate balance, overlap, and one patient's timeline."""

import altair as alt
import pandas as pd

from evimart.results.charts import style
from evimart.results.charts.style import BLUE, GREY, INK, VERMILION, Chart
from evimart.results.rows import Row

_STAGES = {"difference_before": "Before weighting", "difference_after": "After weighting"}
_QUANTITIES = {
    "propensity": "Propensity score",
    "preference": "Preference score",
    "weight": "Weight",
}


def draw_love_plot(balance: pd.DataFrame, max_covariates: int = 25) -> Chart:
    """Plot the covariates that stay unbalanced, then those that differed most before weighting."""
    sizes = (
        balance[list(_STAGES)].abs().assign(label=balance.label, is_balanced=balance.is_balanced)
    )
    least_balanced = sizes.sort_values(
        ["is_balanced", "difference_before"], ascending=[True, False]
    )
    least_balanced = least_balanced.head(max_covariates)
    points = least_balanced.rename(columns=_STAGES).melt(
        "label", list(_STAGES.values()), "stage", "size"
    )
    stages = list(_STAGES.values())
    dots = (
        alt.Chart(points)
        .mark_point(filled=True, size=70, opacity=0.9)
        .encode(
            x=alt.X(
                "size:Q",
                title="Absolute standardised mean difference; within 0.1 is balanced",
                scale=alt.Scale(padding=12, nice=False),
                axis=alt.Axis(tickCount=6),
            ),
            y=alt.Y("label:N", sort=None, title=None, axis=alt.Axis(grid=True)),
            color=alt.Color("stage:N", scale=alt.Scale(domain=stages, range=[VERMILION, BLUE])),
            shape=alt.Shape("stage:N", scale=alt.Scale(domain=stages, range=["diamond", "circle"])),
            tooltip=[
                alt.Tooltip("label:N", title="Covariate"),
                alt.Tooltip("size:Q", title="Difference", format=".3f"),
            ],
        )
    )
    return alt.layer(dots, style.draw_reference_line(x=0.1)).properties(
        height=21 * len(least_balanced) + 90, padding=style.pad_labels(least_balanced.label)
    )


def draw_histogram(summary: Row, bins: pd.DataFrame, quantity: str) -> Chart:
    """Plot the treated arm above the line, the comparator below it."""
    bins = bins[bins.quantity == quantity]
    bars = bins[["arm", "bin_low", "bin_high"]].assign(
        height=bins.share.where(bins.treated == 1, -bins.share)
    )
    is_weight = quantity == "weight"
    scale = alt.Scale(type="log", nice=False) if is_weight else alt.Scale(domain=[0, 1])
    return (
        alt.Chart(bars)
        .mark_rect(x2Offset=-0.5)
        .encode(
            x=alt.X(
                "bin_low:Q",
                title=_QUANTITIES[quantity],
                scale=scale,
                axis=style.build_number_axis(),
            ),
            x2=alt.X2("bin_high:Q"),
            y=alt.Y(
                "height:Q",
                title="Share of the arm",
                axis=alt.Axis(labelExpr="format(abs(datum.value), '~%')", tickCount=6),
            ),
            y2=alt.Y2Datum(0),
            color=style.color_by_arm(summary),
        )
        .properties(height=300)
    )


def draw_timeline(summary: Row, events: pd.DataFrame) -> Chart:
    arms = {"treated": summary.treated_label, "comparator": summary.comparator_label}
    marks = {
        "index": "Index date",
        "outcome": "Outcome event",
        "censored": "End of follow-up",
        "death": "Death",
    }
    rows = events.assign(
        arm=events.arm.map(arms).fillna("Another study drug"),
        mark=events.kind.map(marks),
        stop=events.end_day + 1,
    )[["kind", "drug", "arm", "mark", "start_day", "stop", "dates"]]
    x = alt.X("start_day:Q", title="Days from the index date", scale=alt.Scale(padding=30))
    y = alt.Y("drug:N", title=None)
    tooltips = [alt.Tooltip("kind:N", title="What"), alt.Tooltip("dates:N", title="Dates")]
    colors = alt.Scale(domain=[*arms.values(), "Another study drug"], range=[BLUE, VERMILION, GREY])
    eras, fills = (alt.Chart().transform_filter(alt.datum.kind == k) for k in ("era", "fill"))
    milestones = alt.Chart().transform_filter("isValid(datum.mark)").encode(x=x, tooltip=tooltips)
    return alt.layer(
        eras.mark_bar(size=22, opacity=0.55).encode(
            x=x, x2=alt.X2("stop:Q"), y=y, color=alt.Color("arm:N", scale=colors), tooltip=tooltips
        ),
        fills.mark_tick(color=INK, size=22, thickness=2).encode(x=x, y=y, tooltip=tooltips),
        milestones.mark_rule(color=INK, strokeDash=[4, 3]),
        milestones.mark_text(align="right", dx=-4, fontSize=13).encode(
            y=alt.YValue(8), text=alt.Text("mark:N")
        ),
        data=rows,
    ).properties(height=70 * rows.drug.nunique() + 130)
