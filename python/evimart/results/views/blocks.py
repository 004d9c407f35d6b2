"""The parts of a page or a report. Each is rendered as HTML, in Word and in the dashboard."""

from collections.abc import Sequence
from dataclasses import dataclass

lazy from evimart.results.charts.style import Chart


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    """A paragraph. Its `style` is `lead`, `body`, `note`, or a notice's `warn`, `good` or `bad`."""

    text: str
    style: str = "note"


@dataclass(frozen=True)
class Table:
    """Rows of cells by heading. The first `text_columns` are left-aligned; the rest are numbers."""

    rows: list[dict[str, str]]
    text_columns: int = 1
    # A table with this label is collapsed in HTML.
    collapsed_label: str = ""


@dataclass(frozen=True)
class Card:
    label: str
    value: str
    detail: str = ""
    tone: str = ""
    bullets: Sequence[str] = ()


@dataclass(frozen=True)
class Cards:
    cards: Sequence[Card]


@dataclass(frozen=True)
class Figure:
    """A chart. `name` is the stem of its SVG file, and `description` its alternative text."""

    name: str
    description: str
    chart: Chart


@dataclass(frozen=True)
class Columns:
    """Two lists of blocks, side by side."""

    columns: Sequence[Sequence[Block]]


type Block = Heading | Text | Table | Cards | Figure | Columns


def drop_empty(blocks: Sequence[Block]) -> list[Block]:
    """Drop the blocks that would render nothing, so that builders need no conditions for them."""

    def has_content(block: Block) -> bool:
        match block:
            case Text(content) | Table(content) | Cards(content) | Columns(content):
                return bool(content)
        return True

    return list(filter(has_content, blocks))
