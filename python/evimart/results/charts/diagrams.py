"""Flow charts and the design diagram, as charts so that they export to SVG like any other."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

import altair as alt

from evimart.results.charts import style
from evimart.results.charts.style import BLUE, GREY, INK, LINE_COLORS, Chart
from evimart.results.rows import Row

_LINE_HEIGHT, _PADDING, _ROW_GAP, _COLUMN_GAP, _STAGE_WIDTH = 17, 7, 20, 40, 44
_MIN_STAGE_HEIGHT = 66  # fits a rotated label
_CHARACTER_WIDTH = 6.9  # of average text at 13 px, with a margin
_HIGHLIGHT = "#E1F0F8"


@dataclass(frozen=True)
class FlowStep:
    """A box of a flow chart.

    Args:
        text: Its content; a line break starts a new line.
        excluded: The content of the box beside it, for what left the flow.
        stage: A label for the margin, shared by consecutive steps.
    """

    text: str
    excluded: str = ""
    stage: str = ""


def draw_flow_chart(steps: Sequence[FlowStep], box_widths: tuple[int, int] = (400, 360)) -> Chart:
    """Draw `steps` from top to bottom, with the main and the side boxes `box_widths` wide."""
    left = _STAGE_WIDTH if any(step.stage for step in steps) else 1
    main_width, side_width = box_widths
    side_left, middle = left + main_width + _COLUMN_GAP, left + main_width / 2
    boxes: list[dict[str, Any]] = []
    arrows, top = [], 1.0
    stage_extents: dict[str, list[float]] = {}
    for index, step in enumerate(steps):
        main = _layout_box(step.text, left, main_width)
        side = _layout_box(step.excluded, side_left, side_width)
        min_height = _MIN_STAGE_HEIGHT if step.stage else 0
        center = top + max(main["height"], side["height"], min_height) / 2
        if index:
            end = center - main["height"] / 2
            arrows.append(_layout_arrow(middle, boxes[-1]["y2"], middle, end))
        if step.excluded:
            boxes.append(_center_box(side, center, "white"))
            arrows.append(_layout_arrow(left + main_width, center, side_left, center))
        boxes.append(_center_box(main, center, _HIGHLIGHT if index == len(steps) - 1 else "white"))
        stage_extents.setdefault(step.stage, []).extend([top, 2 * center - top])
        top = 2 * center - top + _ROW_GAP
    stages = [
        {"x": 1, "x2": 29, "y": min(ys), "y2": max(ys), "fill": _HIGHLIGHT, "stage": stage}
        | {"text_x": 15, "text_y": (min(ys) + max(ys)) / 2}
        for stage, ys in stage_extents.items()
        if stage
    ]
    x, y = alt.X("x:Q", scale=None), alt.Y("y:Q", scale=None)
    text_position = {"x": alt.X("text_x:Q", scale=None), "y": alt.Y("text_y:Q", scale=None)}
    return alt.layer(
        alt.Chart({"values": boxes + stages})
        .mark_rect(stroke=GREY, cornerRadius=4)
        .encode(
            x=x, y=y, x2=alt.X2("x2:Q"), y2=alt.Y2("y2:Q"), fill=alt.Fill("fill:N", scale=None)
        ),
        alt.Chart({"values": boxes})
        .mark_text(align="left", baseline="middle", color=INK, fontSize=13, lineBreak="\n")
        .encode(text=alt.Text("text:N"), **text_position),
        alt.Chart({"values": stages})
        .mark_text(angle=270, color=INK, fontSize=13, fontWeight=600)
        .encode(text=alt.Text("stage:N"), **text_position),
        alt.Chart({"values": arrows})
        .mark_rule(color=GREY)
        .encode(x=x, y=y, x2=alt.X2("x2:Q"), y2=alt.Y2("y2:Q")),
        alt.Chart({"values": arrows})
        .mark_point(filled=True, color=GREY, opacity=1, size=70)
        .encode(
            x=alt.X("head_x:Q", scale=None),
            y=alt.Y("head_y:Q", scale=None),
            shape=alt.Shape("head:N", scale=None),
        ),
    ).properties(width=side_left + side_width + 1, height=top - _ROW_GAP + 1)


def _layout_box(text: str, left: float, width: float) -> dict[str, Any]:
    line_length = int((width - 2 * _PADDING) / _CHARACTER_WIDTH)
    # A count stays on one line.
    paragraphs = text.replace("(n = ", "(n\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}").splitlines()
    lines = [line for paragraph in paragraphs for line in wrap(paragraph, line_length)]
    height = len(lines) * _LINE_HEIGHT + 2 * _PADDING
    return {"x": left, "x2": left + width, "height": height, "text": "\n".join(lines)}


def _center_box(box: dict[str, Any], center: float, fill: str) -> dict[str, Any]:
    top = center - box["height"] / 2
    text_position = {"text_x": box["x"] + 10, "text_y": top + _PADDING + _LINE_HEIGHT / 2 + 1}
    return box | text_position | {"y": top, "y2": top + box["height"], "fill": fill}


def _layout_arrow(x: float, y: float, x2: float, y2: float) -> dict[str, Any]:
    head = {"head": "triangle-down", "head_x": x2, "head_y": y2 - 4}
    if y == y2:
        head = {"head": "triangle-right", "head_x": x2 - 4, "head_y": y2}
    return {"x": x, "y": y, "x2": x2, "y2": y2} | head


def describe_window(window: Row) -> str:
    start = "start of data" if window.start_day is None else f"day {window.start_day:,}"
    end = "end of data" if window.end_day is None else f"day {window.end_day:,}"
    return start if start == end else f"{start} to {end}"


def draw_design(windows: Sequence[Row]) -> Chart:
    """Plot each assessment window against the index date. A null bound runs to the edge."""
    days = [day for w in windows for day in (w.start_day, w.end_day) if day is not None]
    margin = max(max([0, *days]) - min([0, *days]), 100) / 5
    first_day, last_day = min([0, *days]) - margin, max([0, *days]) + margin
    rows = [
        {
            "label": f"{window.label}: {describe_window(window)}",
            "kind": window.kind.replace("_", "-").capitalize(),
            "start": window.get("start_day", first_day) - margin / 100,
            "end": window.get("end_day", last_day) + margin / 100,
        }
        for window in windows
    ]
    base = alt.Chart({"values": rows}).encode(y=alt.Y("label:N", sort=None, axis=None))
    x_scale = alt.Scale(domain=[first_day, last_day], nice=False)
    return alt.layer(
        base.mark_bar(size=10, yOffset=9, clip=True).encode(
            x=alt.X(
                "start:Q", title="Days from the index date", scale=x_scale, axis={"tickCount": 8}
            ),
            x2=alt.X2("end:Q"),
            color=alt.Color("kind:N", sort=None, scale=alt.Scale(range=[BLUE, *LINE_COLORS])),
        ),
        style.draw_reference_line(x=0),
        base.mark_text(align="left", dy=-6, color=INK, fontSize=12).encode(
            x=alt.XValue(2), text=alt.Text("label:N")
        ),
    ).properties(height=36 * len(rows) + 80)
