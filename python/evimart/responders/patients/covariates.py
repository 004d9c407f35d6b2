"""Users' columns as numeric covariates, and back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evimart.errors import InputError
from evimart.responders.patients.cohort import SourceColumn, match_names
from evimart.responders.patients.definitions import (
    DAYS_PER_YEAR,
    ColumnDefinition,
    CovariateDefinition,
)
from evimart.responders.patients.missing_codes import list_missing_codes
from evimart.responders.patients.values import (
    Values,
    downcast_values,
    find_stray_text,
    is_number,
    to_floats,
)
from evimart.responders.study import Study
from evimart.responders.terms import MIN_TERM_PATIENTS

MAX_LEVELS = 1_000
MAX_COVARIATES = 5_000
MAX_CELLS = 2_000_000_000


@dataclass(frozen=True)
class Variable:
    """A user's column. `typical`, `low` and `high` describe the training rows; dates are years."""

    name: str
    label: str
    family: str | None
    kind: Literal["flag", "number", "date", "category"]
    missing: int
    typical: float | None = None
    low: float | None = None
    high: float | None = None
    levels: tuple[str, ...] = ()  # commonest first


@dataclass(frozen=True)
class Covariate:
    """A number for each patient, never missing, made from one input."""

    source: Variable
    definition: CovariateDefinition
    values: np.ndarray

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def label(self) -> str:
        return self.definition.label

    @property
    def is_flag(self) -> bool:
        return self.definition.is_flag

    @property
    def is_rare(self) -> bool:
        """Whether it is a flag that singles out so few patients that no score may use it."""
        count = int(np.count_nonzero(self.values))
        return self.is_flag and min(count, len(self.values) - count) < MIN_TERM_PATIENTS


def encode_covariates(
    sources: Sequence[SourceColumn], source_rows: np.ndarray, is_training: np.ndarray, study: Study
) -> list[Covariate]:
    names = [source.name for source in sources]
    categorical = match_names("categorical", study.categorical, names)
    squares = match_names("squares", study.squares, names)
    covariates: list[Covariate] = []
    for source in sources if len(source_rows) else ():
        values = source.values.take(source_rows)
        is_date = pa.types.is_date(values.type) or pa.types.is_timestamp(values.type)
        if source.name not in categorical and (is_date or is_number(values)):
            covariates += _encode_number(source, values, is_training, source.name in squares, study)
        elif source.name in squares:
            raise InputError(f"squares: '{source.name}' holds categories, not numbers.")
        else:
            covariates += _encode_category(source, values, source.name in categorical, study)
        if len(covariates) > min(MAX_COVARIATES, MAX_CELLS / len(source_rows)):
            raise InputError(
                f"The study has too many covariates, counting each level of a category: the limit "
                f"is {MAX_COVARIATES:,}, and {MAX_CELLS:,} for patients times covariates. "
                "Name fewer in `covariates`."
            )
    return covariates


def decode_column(covariates: Sequence[Covariate], name: str) -> pa.Array:
    """Return the values from which the covariates of the column `name` were encoded."""
    own = [covariate for covariate in covariates if covariate.source.name == name]
    column, values = own[0].definition.column, own[0].values
    is_missing = own[-1].values > 0 if column.has_missing else None
    if column.kind == "date":
        days = np.round((values.astype(float) - 1970) * DAYS_PER_YEAR).astype(np.int32)
        return pa.array(days, pa.date32(), mask=is_missing)
    if column.kind in ("flag", "number"):
        return pa.array(values.astype(bool if column.kind == "flag" else float), mask=is_missing)
    codes = np.zeros(len(values), np.int32)  # of two levels, the first has no flag
    for covariate in own:
        if (level := covariate.definition.level) is not None:
            codes[covariate.values > 0] = column.levels.index(level)
    levels = pa.array(column.levels, pa.string()).take(pa.array(codes, mask=is_missing))
    return levels.cast(pa.float64()) if column.kind == "code" else levels


def _encode_number(
    source: SourceColumn, values: Values, is_training: np.ndarray, is_squared: bool, study: Study
) -> Iterator[Covariate]:
    """Yield the number, imputed with the training rows' median, and a missingness flag."""
    kind: Literal["flag", "number", "date"]
    if is_number(values):
        kind, floats = "number", to_floats(values, source.name)
    else:
        days = to_floats(values.cast(pa.date32(), safe=False).cast(pa.int32()), source.name)
        kind, floats = "date", 1970 + days / DAYS_PER_YEAR
    is_missing = np.isnan(floats)
    if kind == "number" and ((floats == 0) | (floats == 1) | is_missing).all():
        kind = "flag"
    training_values = floats[is_training & ~is_missing]
    if kind == "flag" or not len(training_values):
        median, low, high = float(2 * training_values.sum() > len(training_values)), 0.0, 1.0
    else:
        low, median, high = np.quantile(training_values, [0, 0.5, 1], method="lower").tolist()
    missing_count, floats[is_missing] = int(is_missing.sum()), median
    variable = Variable(
        source.name, source.label, source.family, kind, missing_count, median, low, high
    )
    column = ColumnDefinition(
        source.name,
        source.label,
        kind,
        has_missing=missing_count > 0,
        fill=median if missing_count else None,
        decimal_mark=study.decimal_mark,
        missing_codes=list_missing_codes(study, source.name),
        bounds=_compute_bounds(low, high) if kind == "number" else None,
    )
    yield Covariate(variable, CovariateDefinition(column), downcast_values(floats))
    if is_squared:
        yield Covariate(variable, CovariateDefinition(column, "square"), downcast_values(floats**2))
    if missing_count:
        yield Covariate(variable, CovariateDefinition(column, "missing"), is_missing.view(np.uint8))


def _compute_bounds(low: float, high: float) -> tuple[float, float]:
    """Widen the training set's range, from `low` to `high`, twofold.

    A value outside the result is a code or in another unit. Rounding outwards to one significant
    digit hides the extreme patients' own values.
    """
    return (
        float(Context(1, ROUND_FLOOR).create_decimal(repr(min(low / 2, low * 2)))),
        float(Context(1, ROUND_CEILING).create_decimal(repr(max(high / 2, high * 2)))),
    )


def _encode_category(
    source: SourceColumn, values: Values, is_declared: bool, study: Study
) -> Iterator[Covariate]:
    """Yield a flag for each level and for missing values, or one flag for just two levels."""
    if pa.types.is_nested(values.type) or pa.types.is_binary(values.type):
        raise InputError(f"The covariate '{source.name}' holds {values.type}, not single values.")
    text = values.cast(pa.string())
    levels = sorted(pc.unique(text).drop_null().to_pylist())
    if not is_declared and (word := find_stray_text(source.values)):
        raise InputError(
            f"The covariate '{source.name}' holds numbers and also {word}. Correct or empty "
            "such cells, or list the column under `categorical` if it holds codes."
        )
    if len(levels) > MAX_LEVELS or (not is_declared and len(levels) > max(50, len(text) / 2)):
        raise InputError(
            f"The covariate '{source.name}' has {len(levels):,} different values, too many for a "
            "category. Group them, or list the column under `exclude`."
        )
    codes = pc.index_in(text, pa.array(levels, pa.string())).fill_null(len(levels)).to_numpy()
    level_counts = np.bincount(codes, minlength=len(levels) + 1)
    sorted_levels = tuple(levels[i] for i in np.argsort(-level_counts[:-1], kind="stable"))
    variable = Variable(
        source.name, source.label, source.family, "category", text.null_count, levels=sorted_levels
    )
    column = ColumnDefinition(
        source.name,
        source.label,
        "code" if is_number(values) else "category",
        has_missing=text.null_count > 0,
        levels=tuple(levels),
        missing_codes=list_missing_codes(study, source.name),
    )
    for code, level in enumerate(levels):
        if code or len(levels) != 2 or text.null_count:
            definition = CovariateDefinition(column, "level", level)
            yield Covariate(variable, definition, (codes == code).view(np.uint8))
    if text.null_count:
        is_missing = (codes == len(levels)).view(np.uint8)
        yield Covariate(variable, CovariateDefinition(column, "missing"), is_missing)
