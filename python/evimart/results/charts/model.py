"""The linkage model's performance on labelled searches."""

import altair as alt
import pandas as pd

from evimart.results.charts.style import BLUE, GREY, VERMILION, Chart

_UNIT_SCALE = alt.Scale(domain=[0, 1])


def draw_confidence(deciles: pd.DataFrame) -> Chart:
    """Plot correct and incorrect answers by predicted probability: the paper's Figure 1."""
    same, different = deciles.share_of_balanced_same, deciles.share_of_balanced_different
    is_predicted_same = deciles.low >= 0.5
    bars = pd.DataFrame(
        {
            "decile": [f"{low:g} to {high:g}" for low, high in deciles[["low", "high"]].to_numpy()],
            "Correct": same.where(is_predicted_same, different),
            "Incorrect": different.where(is_predicted_same, same),
        }
    ).melt("decile", var_name="answer", value_name="share")
    return (
        alt.Chart(bars, title="Correct and incorrect, when half the pairs report one trial")
        .mark_bar()
        .encode(
            x=alt.X(
                "decile:N", title="Probability of one trial", sort=None, axis={"labelAngle": -40}
            ),
            xOffset=alt.XOffset("answer:N"),
            y=alt.Y("share:Q", title="Share of pairs", axis=alt.Axis(format="%", tickCount=5)),
            color=alt.Color("answer:N", scale=alt.Scale(range=[BLUE, VERMILION])),
            tooltip=alt.Tooltip("share:Q", title="Share of pairs", format=".1%"),
        )
        .properties(height=380)
    )


def draw_reliability(deciles: pd.DataFrame) -> Chart:
    diagonal = alt.Chart({"values": [{"at": 0}, {"at": 1}]}).mark_line(
        color=GREY, strokeDash=[4, 3]
    )
    shares = alt.Axis(format="%", tickCount=5)
    observed = (
        alt.Chart(deciles[["mean_probability", "observed_share"]].dropna())
        .mark_line(color=BLUE, point=alt.OverlayMarkDef(color=BLUE, size=60))
        .encode(
            x=alt.X(
                "mean_probability:Q", title="Predicted probability", scale=_UNIT_SCALE, axis=shares
            ),
            y=alt.Y(
                "observed_share:Q",
                title="Pairs that report one trial",
                scale=_UNIT_SCALE,
                axis=shares,
            ),
        )
    )
    title = "Calibration on whole searches; the dashed line is perfect"
    return alt.layer(
        observed, diagonal.encode(x=alt.X("at:Q"), y=alt.Y("at:Q")), title=title
    ).properties(height=380)
