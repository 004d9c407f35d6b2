"""A report as a title and blocks, and what its formats share."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import Any

from evimart.results.charts.style import build_spec
from evimart.results.report.svg import SvgRenderer
from evimart.results.snapshot import Snapshot
from evimart.results.views.blocks import Block, Columns, Figure, Heading, Table, Text

_FULL_WIDTH, _HALF_WIDTH = 900, 440


@dataclass(frozen=True)
class Document:
    title: str
    blocks: list[Block]
    svg_by_name: dict[str, str] = field(default_factory=dict)

    def build_specs(self) -> dict[str, dict[str, Any]]:
        """Build each figure's Vega-Lite specification, in the document's order."""
        figures = _iterate_figures(self.blocks, _FULL_WIDTH)
        return {figure.name: _build_static_spec(figure, width) for figure, width in figures}

    def render_figures(self, render_specs: SvgRenderer) -> Document:
        """Return the document with `svg_by_name` filled."""
        specs = self.build_specs()
        svgs = map(remove_control_characters, render_specs(list(specs.values())))
        return replace(self, svg_by_name=dict(zip(specs, svgs, strict=True)))


def _iterate_figures(blocks: Iterable[Block], width: int) -> Iterator[tuple[Figure, int]]:
    for block in blocks:
        if isinstance(block, Figure):
            yield block, width
        elif isinstance(block, Columns):
            for column in block.columns:
                yield from _iterate_figures(column, _HALF_WIDTH)


def _build_static_spec(figure: Figure, width: int) -> dict[str, Any]:
    spec: dict[str, Any] = {"width": width} | build_spec(figure.chart)
    # ARIA labels would hold each point's data.
    return spec | {"config": spec["config"] | {"aria": False}}


def remove_control_characters(text: str) -> str:
    """Replace the characters that XML can't hold."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)


def get_evimart_version(results: Snapshot, job: str) -> str:
    rows = results.get_rows(f"{job}.run_info")
    return next(row.value for row in rows if (row.kind, row.name) == ("version", "evimart"))


def build_provenance_blocks(results: Snapshot, job: str) -> list[Block]:
    rows = results.get_rows(f"{job}.run_info")
    ran_at = next(row.value for row in rows if row.name == "ran_at")
    versions = ", ".join(f"{row.name} {row.value}" for row in rows if row.kind == "version")
    # A directory's name can say whose data it is. PureWindowsPath splits on both separators.
    inputs = [
        {"File": PureWindowsPath(row.name).name, "Hash": row.value}
        for row in rows
        if row.kind == "input"
    ]
    return [
        Heading("Versions and inputs"),
        Text(f"Run at {ran_at} with {versions}."),
        Table(inputs, 2, collapsed_label="Input files"),
    ]
