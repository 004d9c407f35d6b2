"""The keys that resolve ambiguous values in a table."""

from typing import Literal

from pydantic import Field

from evimart.io.settings import Settings


class Conventions(Settings):
    date_order: Literal["mdy", "dmy"] | None = None
    latest_year: int | None = Field(default=None, ge=1900, le=2200)
    decimal_mark: Literal["point", "comma"] | None = None
    sheet: str | None = None
