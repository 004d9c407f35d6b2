"""The HTML templates. Jinja escapes every value, so users' text stays text."""

from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evimart.results.views.blocks import Cards, Heading, Table, Text

TEMPLATES = Environment(
    loader=PackageLoader("evimart.results.views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
STYLE = (files("evimart.results.views") / "templates" / "style.css").read_text(encoding="utf-8")

MACROS: Any = TEMPLATES.get_template("blocks.html").module


def render_block(block: Heading | Text | Table | Cards) -> Markup:
    return getattr(MACROS, f"render_{type(block).__name__.lower()}")(block)
