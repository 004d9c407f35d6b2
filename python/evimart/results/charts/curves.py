"""Curves over time, by arm."""

import altair as alt
import pandas as pd

from evimart.results.charts import style
from evimart.results.charts.style import Chart
from evimart.results.rows import Row
from evimart.results.views.scale import get_arm_labels, get_time_label

_Y_TITLES = {"survival": "Event-free survival", "incidence": "Cumulative incidence"}


def draw_curves(
    summary: Row,
    curves: pd.DataFrame,
    domain: tuple[float, float],
    *,
    column: str = "survival",
    title: str = "",
    is_stepped: bool = True,
) -> Chart:
    """Plot each arm's curve with its confidence band.

    Args:
        domain: The limits of the vertical axis.
        column: `survival` or `incidence`.
        is_stepped: False joins the points by straight lines, for curves that masking thinned.
    """
    interpolation: alt.typing.Optional = "step-after" if is_stepped else "linear"
    base = alt.Chart(curves[["arm", "time", column, "ci_low", "ci_high"]]).encode(
        x=alt.X(
            "time:Q",
            title=get_time_label(summary),
            scale=alt.Scale(nice=False),
            axis={"tickCount": 6},
        ),
        color=style.color_by_arm(summary),
    )
    y = alt.Y(
        f"{column}:Q",
        title=_Y_TITLES[column],
        scale=alt.Scale(domain=domain),
        axis=alt.Axis(format="%", tickCount=5),
    )
    dashes = {"domain": get_arm_labels(summary), "range": [[1, 0], [6, 2]]}
    return alt.layer(
        base.mark_line(interpolate=interpolation).encode(
            y=y, strokeDash=alt.StrokeDash("arm:N", scale=dashes)
        ),
        base.mark_area(interpolate=interpolation, opacity=0.15).encode(
            y=alt.Y("ci_low:Q"), y2=alt.Y2("ci_high:Q")
        ),
        title=title,
    ).properties(height=300)
