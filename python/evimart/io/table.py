"""An open table, whose columns are parsed explicitly as text, numbers, dates or flags."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any

import duckdb

from evimart.errors import InputError, suggest_name
from evimart.io import spellings
from evimart.io.conventions import Conventions
from evimart.io.names import find_column
from evimart.io.sql import quote_identifier

_SAMPLE_ROWS = 2_000
# Given values that all have three digits after the point, or no point: 950 or 1.130 beside a whole
# number suggests grouped thousands, as no format of decimals writes both.
_GROUPS_THOUSANDS = r"""
    bool_or(regexp_matches(value, '^[^.]*\d{3}[^.]*$'))
    or (bool_or(regexp_matches(value, '\.\d\d0')) and bool_or(regexp_matches(value, '^[^.]*\d$')))
"""


@dataclass(frozen=True)
class _Ambiguity:
    """A kind of value with two possible conventions, and the key that selects one."""

    key: str
    options: tuple[str, str]
    build_sql: Callable[[str, str], str]
    cause: str


_NUMBER = _Ambiguity(
    "decimal_mark",
    ("point", "comma"),
    spellings.build_number_sql,
    "the file doesn't show whether that mark is a decimal or groups thousands",
)
_DATE = _Ambiguity(
    "date_order",
    ("mdy", "dmy"),
    spellings.build_date_sql,
    "the file doesn't show whether the month or the day comes first",
)


@dataclass(frozen=True)
class Table:
    """A queryable table. Each `build_*_sql` expression is null for an unparseable value."""

    connection: duckdb.DuckDBPyConnection
    name: str  # for messages
    source: str  # for a from clause
    header: list[str]
    conventions: Conventions
    delimiter: str | None = None
    context: Table | None = None  # the table whose other columns resolve an ambiguity, if not this

    @cached_property
    def types(self) -> dict[str, str]:
        rows = self.connection.sql(f"select * from {self.source}")
        named = set(self.header)
        return {c: str(t) for c, t in zip(rows.columns, rows.types, strict=True) if c in named}

    @cached_property
    def columns(self) -> list[str]:
        return list(self.types)

    def find_column(self, name: str) -> str | None:
        return find_column(name, self.columns)

    def require_column(self, name: str) -> str:
        if found := self.find_column(name):
            return found
        raise InputError(f"{self.name} has no column '{name}'. {suggest_name(name, self.header)}")

    def build_text_sql(self, name: str) -> str:
        column, kind = self._get_column(name)
        if kind in ("DOUBLE", "FLOAT") or kind.startswith("DECIMAL"):
            # SAS and pandas hold the id 17 as 17.0.
            digits = rf"regexp_replace(cast({column} as varchar), '\.0+$', '')"
            return f"nullif({digits}, 'nan')"
        as_text = f"cast({column} as varchar)"
        return as_text if kind.endswith(("INT", "INTEGER")) else spellings.build_text_sql(as_text)

    def build_number_sql(self, name: str) -> str:
        column, kind = self._get_column(name)
        if kind != "VARCHAR":
            number = f"try_cast({column} as double)"
            return f"(case when isfinite({number}) then {number} end)"
        # This cast is far faster, and no group of thousands has one or two digits.
        fraction = "" if self.conventions.decimal_mark == "comma" else r"(\.\d\d?)?"
        if self._compute_match_share(name, rf"-?\d+{fraction}") == 1:
            return f"cast({self.build_text_sql(name)} as double)"
        return self._resolve_ambiguity(name, _NUMBER)

    def build_date_sql(self, name: str) -> str:
        column, kind = self._get_column(name)
        if kind == "TIMESTAMP WITH TIME ZONE":
            return f"cast(timezone('UTC', {column}) as date)"
        if kind.startswith(("DATE", "TIMESTAMP")):
            return f"cast({column} as date)"
        if self._compute_match_share(name, spellings.ISO_DATE) == 1:
            return f"try_cast({self.build_text_sql(name)} as date)"
        if self._compute_match_share(name, spellings.DAY_COUNT) > 0.5:
            raise InputError(
                f"{self.name}, column '{name}': the dates are counts of days, which Excel and SAS "
                "start from different years. Save them as YYYY-MM-DD."
            )
        latest = self.conventions.latest_year
        if not latest and self._compute_match_share(name, spellings.TWO_DIGIT_YEAR) > 0:
            raise InputError(
                f"{self.name}, column '{name}' has two-digit years, so their century is unknown. "
                "Set `latest_year` to the last year that a date can be in, such as 2024."
            )
        read = partial(spellings.build_date_sql, latest_year=latest)
        return self._resolve_ambiguity(name, replace(_DATE, build_sql=read))

    def build_flag_sql(self, name: str) -> str:
        return spellings.build_flag_sql(self.build_text_sql(name))

    def _get_column(self, name: str) -> tuple[str, str]:
        """Return the quoted name and the type of a column."""
        column = self.require_column(name)
        return quote_identifier(column), self.types[column]

    def _build_distinct_sql(self, name: str) -> str:
        distinct = f"select distinct {self._get_column(name)[0]} from {self.source}"
        return f"(select {self.build_text_sql(name)} as value from ({distinct}))"

    def _aggregate_values(self, name: str, aggregate: str) -> Any:
        """Return `aggregate` of the column's distinct values, which it calls `value`."""
        query = f"select {aggregate} from {self._build_distinct_sql(name)}"
        return self.connection.execute(query).fetchall()[0][0]

    def _compute_match_share(self, name: str, pattern: str) -> float:
        """Return the share of distinct values that match `pattern`, or 1 if there are none."""
        share = f"coalesce(avg(regexp_full_match(value, '{pattern}')::int), 1)"
        return self._aggregate_values(name, share)

    def _resolve_ambiguity(self, name: str, ambiguity: _Ambiguity) -> str:
        """Return SQL that parses the column by the user's key, or by the table's own evidence."""
        text = self.build_text_sql(name)
        if configured := getattr(self.conventions, ambiguity.key):
            return ambiguity.build_sql(text, configured)
        options, example = self._find_evidence(self._build_distinct_sql(name), ambiguity)
        if example is None:
            parsed = (ambiguity.build_sql(text, option) for option in options or ambiguity.options)
            return f"coalesce({', '.join(parsed)})"
        if not options:
            options = self._infer_options(name, ambiguity, example)
        if len(options) != 1:
            shape = "".join("#" if character.isdigit() else character for character in example)
            keys = " or ".join(f"`{ambiguity.key}: {option}`" for option in ambiguity.options)
            raise InputError(
                f"{self.name}, column '{name}' holds values such as {shape}, and "
                f"{ambiguity.cause}. Set {keys}."
            )
        return ambiguity.build_sql(text, options[0])

    def _infer_options(self, name: str, ambiguity: _Ambiguity, example: str) -> list[str]:
        """Return the options that the delimiter and the other columns support."""
        if ambiguity is _NUMBER and "," in example and any(sign in example for sign in "$£"):
            return ["point"]  # neither currency has three decimals
        has_point = ambiguity is _NUMBER and "." in example
        may_group_thousands = has_point and self._aggregate_values(name, _GROUPS_THOUSANDS)
        if has_point and not may_group_thousands and self.delimiter in (",", None):
            return ["point"]
        options, _ = self._find_evidence((self.context or self)._build_sample_sql(), ambiguity)
        if may_group_thousands:  # decimal points in other columns don't explain this one
            return options if options == ["comma"] else []
        return options or (["point"] if has_point and self.delimiter != ";" else [])

    def _build_sample_sql(self) -> str:
        texts = ", ".join(
            quote_identifier(name) for name, kind in self.types.items() if kind == "VARCHAR"
        )
        first_rows = f"(select * from {self.source} limit {_SAMPLE_ROWS})"
        return f"(select distinct trim(unnest([{texts or 'null'}])) as value from {first_rows})"

    def _find_evidence(self, values: str, ambiguity: _Ambiguity) -> tuple[list[str], str | None]:
        """Return the options that some value requires, and a value on which the options differ."""
        first, second = (ambiguity.build_sql("value", option) for option in ambiguity.options)
        [(*is_required, example)] = self.connection.execute(
            f"""
            select
                bool_or(one is not null and other is null),
                bool_or(other is not null and one is null),
                min(value) filter (one <> other)
            from (select value, {first} as one, {second} as other from {values})
            """
        ).fetchall()
        return list(compress(ambiguity.options, is_required)), example
