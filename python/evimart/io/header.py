"""Finding the header among the first rows of a sheet or text file."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from evimart.io.names import normalize_name

HEAD_ROWS = 60


@dataclass(frozen=True)
class Header:
    rows_above: Sequence[Sequence[str]]
    names: list[str]
    match_count: int  # how many of the expected names it holds
    consistent_row_count: int  # how many rows below are as wide


def find_header(rows: Sequence[Sequence[str]], expect: Collection[str]) -> Header | None:
    """Return the first row with the most names of `expect`, else the first that isn't a title."""
    filled = [len(row) - list(map(str.strip, row)).count("") for row in rows]
    widths = Counter(len(row) for row, count in zip(rows, filled, strict=True) if count)
    if not widths:
        return None
    keys = {normalize_name(name) for name in expect}
    match_count = [
        len(keys.intersection(map(normalize_name, set(row)))) if keys else 0 for row in rows
    ]
    if max(match_count):
        index = match_count.index(max(match_count))
    else:
        index = next(i for i, count in enumerate(filled) if count > max(filled) / 2)
    names = [cell.strip() for cell in rows[index]]
    consistent_row_count = widths[len(names)] if len(names) > 1 else 0
    return Header(rows[:index], names, match_count[index], consistent_row_count)
