"""Escaping text that a spreadsheet would evaluate as a formula."""

import pyarrow as pa
import pyarrow.compute as pc

_FORMULA_PREFIX = r"[\s\p{Z}]*[=+@-]"


def escape_formulas[T: (pa.Array, pa.ChunkedArray)](values: T) -> T:
    """Prefix an apostrophe to each string in `values` that starts like a formula."""
    return pc.replace_substring_regex(values, f"^({_FORMULA_PREFIX})", r"'\1")


def unescape_formulas[T: (pa.Array, pa.ChunkedArray)](values: T) -> T:
    """Remove the apostrophes that `escape_formulas` added."""
    return pc.replace_substring_regex(values, f"^'({_FORMULA_PREFIX})", r"\1")
