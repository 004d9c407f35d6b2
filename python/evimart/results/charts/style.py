"""The style that all charts share."""

from collections.abc import Iterable
from typing import Any

import altair as alt
from altair.utils.schemapi import disable_debug_mode

from evimart.results.rows import Row
from evimart.results.views.scale import EffectScale, get_arm_labels

# Altair would validate each object as it is constructed, which takes most of a page's time.
# For speed too, channels are passed as objects: wrapping a shorthand string rehashes the schema.
disable_debug_mode()

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, VERMILION, GREY, INK = "#0072B2", "#D55E00", "#8793A0", "#1F2933"
LINE_COLORS = ["#E69F00", "#009E73", "#CC79A7", "#56B4E9", VERMILION]

type Chart = alt.Chart | alt.LayerChart | alt.FacetChart

CONFIG: dict[str, Any] = {
    "font": "Source Sans, Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {
        "labelFontSize": 12,
        "titleFontSize": 13,
        "titleFontWeight": "normal",
        "titlePadding": 8,
        "labelColor": INK,
        "titleColor": "#52606D",
        "gridColor": "#EEF0F2",
        "domainColor": "#CBD2D9",
        "tickColor": "#CBD2D9",
    },
    "axisYDiscrete": {"labelFontSize": 13, "labelLimit": 430, "ticks": False, "labelPadding": 8},
    "legend": {
        "orient": "top",
        "title": None,
        "labelFontSize": 13,
        "labelLimit": 420,
        "symbolOpacity": 1,
        "columnPadding": 26,
    },
    "title": {"anchor": "start", "fontSize": 14, "fontWeight": 600, "color": INK},
}


def build_spec(chart: Chart) -> dict[str, Any]:
    """Build the Vega-Lite specification. A chart with no width of its own fills its container."""
    spec = chart.to_dict(validate=False) | {"config": CONFIG}
    fit = "fit-x" if isinstance(spec.get("height"), dict) else "fit"
    return spec if "width" in spec else spec | {"autosize": {"type": fit, "contains": "padding"}}


def pad_labels(labels: Iterable[str]) -> dict[str, int]:
    """Return a padding that fits row labels in a wider font than the one they were measured in."""
    return {
        "left": 5 + min(max(map(len, labels), default=0), 70),
        "top": 5,
        "right": 5,
        "bottom": 5,
    }


def color_by_arm(summary: Row) -> alt.Color:
    scale = alt.Scale(domain=get_arm_labels(summary), range=[BLUE, VERMILION])
    return alt.Color("arm:N", scale=scale)


def build_number_axis(multiplier: int = 1) -> alt.Axis:
    """Build an axis that labels its ticks on a log scale too, where Vega would skip most."""
    return alt.Axis(
        labelExpr=f"format(datum.value * {multiplier}, ',~r')",
        labelOverlap="greedy",
        labelSeparation=6,
        tickCount=9,
    )


def build_effect_encoding(scale: EffectScale, **scale_options: Any) -> dict[str, Any]:
    """Build the arguments of the `alt.X` or `alt.Y` channel that shows `estimate`."""
    side = "Above" if scale.direction > 0 else "Below"
    hint = f"{side} {scale.null_value:g} favours {scale.treated_label}"
    return {
        "shorthand": "estimate:Q",
        "scale": alt.Scale(type="log" if scale.is_ratio else "linear", nice=False, **scale_options),
        "title": [scale.title, hint] if scale.direction else scale.title,
        "axis": build_number_axis(100 if scale.is_share else 1),
    }


def draw_reference_line(**position: Any) -> alt.Chart:
    """Draw a dashed line across a chart, as in `draw_reference_line(x=1)`."""
    [(channel, value)] = position.items()
    line = alt.Chart({"values": [{"at": value}]}).mark_rule(color=GREY, strokeDash=[4, 3])
    return line.encode({"x": alt.X, "y": alt.Y}[channel]("at:Q"))
