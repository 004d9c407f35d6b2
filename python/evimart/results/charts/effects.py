"""Effects with their confidence intervals."""

from collections.abc import Mapping, Sequence

import altair as alt
import numpy as np
import pandas as pd

from evimart.results.charts import style
from evimart.results.charts.style import BLUE, INK, LINE_COLORS, VERMILION, Chart
from evimart.results.rows import Row
from evimart.results.views.scale import EffectScale

_WHOLE_SCORE = "The whole score"
_INTERVAL_COLUMNS = ("estimate", "ci_low", "ci_high")


def is_plottable(scale: EffectScale, effect: Row) -> bool:
    lower_bound = 0 if scale.is_ratio else float("-inf")
    values = [effect.get(column) for column in _INTERVAL_COLUMNS]
    return all(value is not None and lower_bound < value < float("inf") for value in values)


def draw_forest(scale: EffectScale, effects: Mapping[str, Row]) -> Chart:
    """Plot a row for each of `effects`, which are keyed by their labels."""
    rows = [
        {"label": label, "text": scale.format_effect(effect)}
        | {column: effect.get(column) for column in _INTERVAL_COLUMNS}
        for label, effect in effects.items()
        if is_plottable(scale, effect)
    ]
    base = alt.Chart().encode(y=alt.Y("label:N", sort=None, title=None))
    x = alt.X(**style.build_effect_encoding(scale, padding=60))
    return alt.layer(
        base.mark_point(filled=True, size=90, color=BLUE, opacity=1).encode(x=x),
        base.mark_rule(color=BLUE, strokeWidth=2).encode(
            x=alt.X("ci_low:Q"), x2=alt.X2("ci_high:Q")
        ),
        base.mark_text(dy=-13, color=INK, fontSize=12).encode(
            x=alt.X("estimate:Q"), text=alt.Text("text:N")
        ),
        style.draw_reference_line(x=scale.null_value),
        data={"values": rows},  # on each layer it would be copied several times
    ).properties(height=44 * len(rows) + 70, padding=style.pad_labels(effects))


def draw_funnel(scale: EffectScale, controls: Sequence[Row], null: Row) -> Chart:
    """Plot negative controls by standard error, over the 95% band of the empirical `null`."""
    rows = [
        {"label": row.outcome_label, "estimate": row.estimate, "std_error": row.std_error}
        for row in controls
    ]
    errors = np.linspace(0, 1.1 * max(row.std_error for row in controls), 30)
    half_widths = 1.96 * np.hypot(errors, null.null_sd)
    band = pd.DataFrame({"std_error": errors}).assign(
        low=np.exp(null.null_mean - half_widths), high=np.exp(null.null_mean + half_widths)
    )
    y = alt.Y("std_error:Q", title="Standard error, log scale")
    return alt.layer(
        alt.Chart({"values": rows})
        .mark_point(filled=True, size=70, color=BLUE, opacity=1)
        .encode(
            x=alt.X(**style.build_effect_encoding(scale, padding=20)),
            y=y,
            tooltip=alt.Tooltip("label:N"),
        ),
        alt.Chart(band)
        .mark_area(color=BLUE, opacity=0.12, orient="horizontal")
        .encode(x=alt.X("low:Q"), x2=alt.X2("high:Q"), y=y),
        style.draw_reference_line(x=scale.null_value),
    ).properties(height=340)


def draw_percentiles(
    scale: EffectScale,
    points: Sequence[Row],
    side: str,
    terms: Sequence[str] = (),
    marked_percent: float | None = None,
) -> Chart:
    """Plot the effect by percentile of the score: the paper's Figure 3.

    Args:
        points: Rows of `percentile_effects` for both sides, which share an axis.
        side: `top` or `bottom`.
        terms: Single terms to plot beside the whole score.
        marked_percent: Where to draw a vertical line.
    """
    effects = pd.DataFrame(
        [
            (p.term or _WHOLE_SCORE, p.side, 100 * p.share, p.estimate, p.ci_low, p.ci_high)
            for p in points
            if is_plottable(scale, p) and p.term in (None, *terms)
        ],
        columns=["line", "side", "percent", *_INTERVAL_COLUMNS],
    )
    # The intervals of the first few percent are wide enough to flatten the rest.
    stable = effects[effects.percent >= min(10, effects.percent.max())]
    whole = stable[stable.line == _WHOLE_SCORE]
    extent = [*whole.ci_low, *whole.ci_high, *stable.estimate, scale.null_value]
    lines = list(dict.fromkeys([_WHOLE_SCORE, *effects.line]))

    x_title = f"{side.capitalize()} percent of patients by score"
    base = alt.Chart().encode(x=alt.X("percent:Q", title=x_title, scale=alt.Scale(domain=[0, 100])))
    score = base.transform_filter(alt.datum.line == _WHOLE_SCORE)
    y = alt.Y(**style.build_effect_encoding(scale, domain=[min(extent), max(extent)], padding=8))
    color = alt.Color(
        "line:N",
        scale=alt.Scale(domain=lines, range=[BLUE, *LINE_COLORS]),
        legend=alt.Legend(orient="bottom", direction="vertical") if len(lines) > 1 else None,
    )
    tooltips = [
        alt.Tooltip("line:N", title="By"),
        alt.Tooltip("estimate:Q", title="Effect", format=".1%" if scale.is_share else ".3"),
    ]
    layers = [
        score.mark_line(strokeWidth=2.5, clip=True).encode(y=y, color=color, tooltip=tooltips),
        score.mark_area(color=BLUE, opacity=0.15, clip=True).encode(
            y=alt.Y("ci_low:Q"), y2=alt.Y2("ci_high:Q")
        ),
        style.draw_reference_line(y=scale.null_value),
    ]
    if len(lines) > 1:
        markers = alt.OverlayMarkDef(size=30, clip=True)
        single_terms = base.transform_filter(alt.datum.line != _WHOLE_SCORE).mark_line(
            strokeWidth=1.3, strokeDash=[5, 3], point=markers, clip=True
        )
        layers.append(single_terms.encode(y=alt.Y("estimate:Q"), color=color, tooltip=tooltips))
    if marked_percent:
        layers.append(style.draw_reference_line(x=marked_percent))
    title = f"{'Most' if side == 'top' else 'Least'} benefit expected"
    chart = alt.layer(*layers, data=effects[effects.side == side], title=title)
    return chart.properties(height=350 + 18 * len(lines))


def draw_calibration(scale: EffectScale, groups: Sequence[Row]) -> Chart:
    """Plot the observed and the predicted effect in each fifth of the score."""
    columns = ("score_group", "predicted", *_INTERVAL_COLUMNS)
    rows = [{column: group.get(column) for column in columns} for group in groups]
    base = alt.Chart({"values": rows}).encode(
        x=alt.X(
            "score_group:O", title="Quintile of the score, lowest first", axis={"labelAngle": 0}
        )
    )
    colors = alt.Scale(domain=["Observed", "Predicted"], range=[BLUE, VERMILION])
    observed = base.transform_calculate(kind="'Observed'")
    return alt.layer(
        observed.mark_point(filled=True, size=80, opacity=1).encode(
            y=alt.Y(**style.build_effect_encoding(scale, padding=10)),
            color=alt.Color("kind:N", scale=colors),
        ),
        base.mark_rule(color=BLUE, strokeWidth=2).encode(
            y=alt.Y("ci_low:Q"), y2=alt.Y2("ci_high:Q")
        ),
        base.mark_tick(thickness=2, size=30).encode(
            y=alt.Y("predicted:Q"), color=alt.ColorDatum("Predicted")
        ),
        style.draw_reference_line(y=scale.null_value),
    ).properties(height=320)
