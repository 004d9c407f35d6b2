"""Refusing a table that is split into files, of which some would be left out."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from evimart.claims.data_checks import format_skip_hint
from evimart.errors import InputError
from evimart.io.formats import list_table_files
from evimart.io.names import normalize_name

_MAX_PART_NUMBER = 1_900  # a larger one is a year or a date


def check_stray_parts(claims: object, table: str, names: Iterable[str]) -> None:
    """Raise InputError if one of the normalized `names` in `claims` is a numbered `table`."""
    for name in names:
        if re.fullmatch(rf"{normalize_name(table)}(part)?\d+", name):
            raise InputError(
                f"{claims} has '{name}', which looks like a part of the table '{table}'. "
                f"Put all of that table's files in a directory '{table}', or move it away."
            )


def check_part_numbers(path: Path) -> None:
    """Raise InputError if the numbers of the files below `path` have a gap."""
    sequences: dict[tuple[str, str], set[int]] = defaultdict(set)
    for file in list_table_files(path):
        match = re.fullmatch(r"(\D*)(\d+)(.*)", file.name)
        if match and int(match[2]) < _MAX_PART_NUMBER:
            sequences[match[1], match[3]].add(int(match[2]))
    for (prefix, _), numbers in sequences.items():
        missing = set(range(min(numbers), max(numbers))) - numbers
        # Spark writes no file for an empty partition, so a small table's numbers are sparse.
        if 0 < len(missing) <= len(numbers) / 2:
            raise InputError(
                f"{path}: the files '{prefix}*' are numbered {min(numbers)} to {max(numbers)}, and "
                f"{min(missing)} is missing. Add it. {format_skip_hint('complete_tables')}"
            )
