"""Inferring from its values whether a column holds numbers, dates or categories."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.io.spellings import FLAGS, MISSING_MARKERS, TWO_DIGIT_YEAR
from evimart.io.sql import quote_identifier
from evimart.io.table import Table

_CODE = r"^0\d"  # a leading zero marks a code, such as a zip code, not a quantity
_FULL_WIDTH = r"^[ -~]*[\x{ff01}-\x{ff5e}][ -~\x{ff01}-\x{ff5e}]*$"  # NFKC would also make 10² 102
_PACKED_DATE = r"^(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$"
_GROUPED_INTEGER = r"^-?(\d{1,3}|[1-9]\d{0,2}\.\d{3})$"
_FLAG_SETS = ("(?i)^(yes|no|true|false|y|n|[01](\\.0)?)$", "(?i)^(true|false|t|f|[01](\\.0)?)$")
_GENOTYPE = re.compile(r"([A-Z])(?=[a-z]$)(?i:\1)")  # AA, Aa and aa are three values


def normalize_value(value: object, *, is_category: bool = False) -> str:
    """Return one key for all spellings of a value: `Yes`, `TRUE`, `1.0`; `Drug A`, `drug a`.

    Among categories T and F are only letters, so that F (former) is not N (never).
    """
    text = " ".join(unicodedata.normalize("NFKC", str(value)).split()).casefold().removesuffix(".")
    if re.fullmatch(r"-?(0|[1-9]\d*)[.,]\d+", text):
        return text.replace(",", ".").rstrip("0").rstrip(".")
    return text if is_category and text in ("t", "f") else str(FLAGS.get(text, text))


def read_text_column(table: Table, name: str, column: pa.ChunkedArray) -> pa.Array:
    return _parse_values(table, name, column, "text")


def infer_typed_column(
    table: Table, name: str, column: pa.ChunkedArray
) -> pa.Array | pa.ChunkedArray:
    """Convert `column` to numbers (flags as 1 and 0), dates, or text with merged spellings."""
    if pa.types.is_decimal(column.type):
        return column.cast(pa.float64())
    if pa.types.is_boolean(column.type) or pa.types.is_null(column.type):
        return column.cast(pa.int8())
    if pa.types.is_floating(column.type) and pc.any(pc.is_nan(column)).as_py():
        return pc.if_else(pc.is_nan(column), None, column)
    if table.types[name] != "VARCHAR" and not table.types[name].startswith("ENUM"):
        return column
    encoded = column.cast(pa.large_string()).combine_chunks().dictionary_encode()
    levels = pc.utf8_trim_whitespace(encoded.dictionary)
    is_wide = pc.match_substring_regex(levels, _FULL_WIDTH)
    levels = pc.if_else(is_wide, pc.utf8_normalize(levels, "NFKC"), levels)
    levels = pc.if_else(pc.is_in(pc.utf8_lower(levels), pa.array(MISSING_MARKERS)), None, levels)
    typed = _convert_levels(table, name, levels)
    if typed is None:
        counts = np.bincount(encoded.indices.drop_null(), minlength=len(levels))
        typed = _merge_spellings(levels.to_pylist(), counts)
    return typed.take(encoded.indices)


def _convert_levels(table: Table, name: str, levels: pa.Array) -> pa.Array | None:
    def all_match(pattern: str) -> bool:
        return pc.all(pc.match_substring_regex(levels, pattern), min_count=0).as_py()

    if levels.null_count < len(levels) and all_match(_PACKED_DATE):
        return _parse_all(table, name, levels, "date")
    is_code = pc.any(pc.match_substring_regex(levels, _CODE)).as_py()
    is_plain = table.delimiter in (",", None) and table.conventions.decimal_mark != "comma"
    may_group_thousands = all_match(_GROUPED_INTEGER) and not all_match(r"^[^.]*$")
    if not (is_code or may_group_thousands) and all_match(
        r"^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$" if is_plain else r"^-?\d+$"
    ):
        return levels.cast(pa.float64())
    # F alone may be female, and beside Y and N it may be former.
    if any(map(all_match, _FLAG_SETS)) and not all_match("(?i)^f$"):
        flags = [
            None if level is None else int(normalize_value(level)) for level in levels.to_pylist()
        ]
        return pa.array(flags, pa.float64())
    may_be_number = not is_code and all_match(r"^[^A-Za-z/]*\d[^A-Za-z/]*([eE][-+]?\d+)?$")
    if may_be_number and (numbers := _parse_all(table, name, levels, "number")) is not None:
        return numbers
    is_long_date = all_match(r"\d{4}") and all_match(r"\d[-/. ,]|\d[A-Za-z]{3}\d")
    if is_long_date or all_match(f"^{TWO_DIGIT_YEAR}$"):
        return _parse_all(table, name, levels, "date")
    return None


def _parse_all(table: Table, name: str, levels: pa.Array, kind: str) -> pa.Array | None:
    """Parse `levels` as `kind`, "number" or "date", or return None if any is unparseable."""
    values = _parse_values(table, name, levels, kind)
    return values if values.null_count == levels.null_count else None


def _parse_values(
    table: Table, name: str, cells: pa.Array | pa.ChunkedArray, kind: str
) -> pa.Array:
    """Parse `cells` as `kind`. The result is matched by position, so the query is ordered."""
    index = f"{name} index"  # a name that the column can't have
    table.connection.register("cells", pa.table({name: cells, index: np.arange(len(cells))}))
    cells_table = replace(table, source="cells", header=[name], context=table)
    value = getattr(cells_table, f"build_{kind}_sql")(name)
    select = f"select {value} from cells order by {quote_identifier(index)}"
    return table.connection.sql(select).to_arrow_table()[0].combine_chunks()


def _merge_spellings(levels: list[str | None], counts: np.ndarray) -> pa.Array:
    """Give levels that differ only in letter case or spacing their most frequent spelling."""
    levels = [level and unicodedata.normalize("NFC", " ".join(level.split())) for level in levels]
    if not any(level and _GENOTYPE.match(level) for level in levels):
        keys = [level and level.casefold() for level in levels]
        ranked = sorted(row for row in zip(counts, levels, keys, strict=True) if row[1])
        most_frequent = {key: level for _, level, key in ranked}
        levels = [most_frequent[key] if key else None for key in keys]
    return pa.array(levels, pa.string())
