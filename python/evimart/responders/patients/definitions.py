"""How a covariate is computed from a user's column, and the SQL that does so for new patients.

The SQL gives the study's value or null, whichever type DuckDB guessed for the column. It is null
for text that it cannot read, for a number outside `bounds`, for an unknown level, and for a missing
value if the study had none.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from evimart.io.spellings import FLAGS, ISO_DATE, MISSING_MARKERS, build_flag_sql, build_number_sql
from evimart.io.sql import quote_identifier, quote_literal
from evimart.responders.terms import format_double

DAYS_PER_YEAR = 365.25
_FLAGS = FLAGS | {"0": 0, "1": 1}

# Commas group thousands beside a dollar or pound sign, a decimal point or another comma.
_GROUPED = r"-?[$£]-?\d{1,3}(,\d{3})+|-?[$£]?-?\d{1,3}(,\d{3})+(,\d{3}|\.\d*|,\d{3}\.\d*)"
_AMBIGUOUS = r"[-+]?[1-9]\d{0,2},\d{3}"


@dataclass(frozen=True)
class ColumnDefinition:
    """What a study learnt about one of the user's columns.

    Attributes:
        name: The column's name.
        label: Its name in sentences.
        kind: A date is read as a year with a fraction. A code is a category of numbers.
        has_missing: Whether the study saw missing values, and so can score them.
        fill: The value that stands for a missing flag, number or date.
        levels: The known levels of a category or code.
        decimal_mark: The study's `decimal_mark`.
        missing_codes: The study's `missing_values` for this column.
        bounds: The lowest and highest number that can be scored.
    """

    name: str
    label: str
    kind: Literal["flag", "number", "date", "category", "code"]
    has_missing: bool = False
    fill: float | None = None
    levels: tuple[str, ...] = ()
    decimal_mark: Literal["point", "comma"] | None = None
    missing_codes: tuple[str, ...] = ()
    bounds: tuple[float, float] | None = None

    def build_missing_sql(self) -> str:
        markers = [*MISSING_MARKERS, *(code.lower() for code in self.missing_codes)]
        literals = _build_list([quote_literal(marker) for marker in markers])
        is_missing = f"list_contains({literals}, coalesce(lower({self._text}), ''))"
        numbers = [format_double(n) for n in map(_read_number, self.missing_codes) if n is not None]
        if not numbers:
            return is_missing
        is_code = f"list_contains({_build_list(numbers)}, {self._build_number_sql()})"
        return f"({is_missing} or coalesce({is_code}, false))"

    def build_value_sql(self) -> str:
        """Return the number, or the index of the level in `levels`, which is -1 if missing."""
        match self.kind:
            case "flag":
                value = f"cast({build_flag_sql(self._text)} as double)"
            case "number":
                value = self._build_number_sql(self.bounds)
            case "date":
                day = f"try_cast(regexp_extract({self._text}, '^{ISO_DATE}') as date)"
                value = f"1970 + ({day} - date '1970-01-01') / {format_double(DAYS_PER_YEAR)}"
            case _:
                value = self._build_level_sql()
        if not (self.has_missing or self.missing_codes):
            return value
        fill = "-1" if self.fill is None else format_double(self.fill)
        fill = fill if self.has_missing else "null"
        return f"case when {self.build_missing_sql()} then {fill} else {value} end"

    @property
    def _text(self) -> str:
        text = f"cast({quote_identifier(self.name)} as varchar)"
        return rf"trim(regexp_replace({text}, '[\s\pZ]+', ' ', 'g'))"

    @property
    def _is_text(self) -> str:
        return f"regexp_matches(typeof({quote_identifier(self.name)}), '^(VARCHAR|ENUM)')"

    def _build_number_sql(self, bounds: tuple[float, float] | None = None) -> str:
        number = f"try_cast({quote_identifier(self.name)} as double)"
        if self.decimal_mark:
            parsed = build_number_sql(self._text, self.decimal_mark)
            number = f"case when {self._is_text} then {parsed} else {number} end"
        else:
            text = f"regexp_replace({self._text}, '^€ ?| ?[€%]$', '')"
            parsed = _bind(
                text,
                f"try_cast(case when regexp_full_match(v, '{_GROUPED}') "
                "then translate(v, '$£,', '') "
                f"when not regexp_full_match(v, '{_AMBIGUOUS}') then translate(v, ',$£', '.') "
                "end as double)",
            )
            number = f"coalesce({number}, {parsed})"
        is_valid = (
            f"v between {' and '.join(map(format_double, bounds))}" if bounds else "isfinite(v)"
        )
        return _bind(number, f"case when {is_valid} then v end")

    def _build_level_sql(self) -> str:
        numbers = {index: _read_number(level) for index, level in enumerate(self.levels)}
        literals = {i: format_double(number) for i, number in numbers.items() if number is not None}
        if self.kind == "code":
            flag = f"cast({build_flag_sql(self._text)} as double)"
            return _build_lookup(f"coalesce({self._build_number_sql()}, {flag})", literals)
        # Case matters only where it tells levels apart, as it does genotypes.
        fold = "" if len({level.lower() for level in self.levels}) < len(self.levels) else "lower"
        texts = {
            i: f"{fold}({quote_literal(' '.join(v.split()))})" for i, v in enumerate(self.levels)
        }
        by_text = _build_lookup(f"{fold}(nfc_normalize({self._text}))", texts)
        # DuckDB reads the column as booleans or numbers in a file that lacks its other levels.
        flags = {
            i: str(_FLAGS[v.lower()]) for i, v in enumerate(self.levels) if v.lower() in _FLAGS
        }
        column = quote_identifier(self.name)
        number, cases = f"try_cast({column} as double)", ""
        if flags:
            cases += f"when typeof({column}) = 'BOOLEAN' then {_build_lookup(number, flags)} "
        if literals:
            cases += f"when not {self._is_text} then {_build_lookup(number, literals)} "
        return f"case {cases}else {by_text} end" if cases else by_text


@dataclass(frozen=True)
class CovariateDefinition:
    """A number made from a column: its value, its square, or a flag for a level or for missing."""

    column: ColumnDefinition
    transform: Literal["value", "square", "missing", "level"] = "value"
    level: str | None = None

    def __post_init__(self) -> None:
        is_category = self.column.kind in ("category", "code")
        if is_category != (self.transform == "level") and self.transform != "missing":
            raise ValueError(f"a column of kind {self.column.kind} has no {self.transform}")
        if self.transform == "level" and self.level not in self.column.levels:
            raise ValueError(f"`level` is not one of the levels of '{self.column.name}'")

    @property
    def name(self) -> str:
        return self.column.name + self._suffix

    @property
    def label(self) -> str:
        return self.column.label + self._suffix

    @property
    def is_flag(self) -> bool:
        is_value = self.transform == "value"
        return self.column.kind == "flag" if is_value else self.transform != "square"

    def build_sql(self) -> str:
        value = self.column.build_value_sql()
        match self.transform:
            case "value":
                return value
            case "square":
                return f"power({value}, 2)"
            case "missing":
                is_missing = self.column.build_missing_sql()
                return f"case when {is_missing} then 1 when ({value}) is not null then 0 end"
            case "level":
                return f"cast(({value}) = {self.column.levels.index(self.level)} as integer)"

    @property
    def _suffix(self) -> str:
        suffixes = {"square": " squared", "missing": " is missing", "level": f" = {self.level}"}
        return suffixes.get(self.transform, "")


def _read_number(level: str) -> float | None:
    """Return `level` as a finite number, or None if it is not one."""
    try:
        number = float(level)
    except ValueError:
        return None
    return number if abs(number) < float("inf") else None


def _build_lookup(value: str, literals: Mapping[int, str]) -> str:
    """Return the key of the literal that equals `value`, or null if none or several do."""
    counts = Counter(literals.values())
    unique = {key: literal for key, literal in literals.items() if counts[literal] == 1}
    if not unique:
        return "cast(null as integer)"
    position = f"list_position({_build_list(list(unique.values()))}, {value})"
    if list(unique) == list(range(len(unique))):
        return f"{position} - 1"
    return f"{_build_list(list(map(str, unique)))}[{position}]"


def _build_list(items: list[str]) -> str:
    return f"[{', '.join(items)}]"


def _bind(value: str, body: str) -> str:
    """Return `body` with `v` bound to `value`, which is then written and computed only once."""
    return f"list_transform([{value}], lambda v: {body})[1]"
