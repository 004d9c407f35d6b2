"""SQL that reads a number, date or flag from text, and gives null where it can't."""

from evimart.io.sql import quote_literal

MISSING_MARKERS = ("", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "#null!", ".", "\\n")
FLAGS = {"yes": 1, "y": 1, "true": 1, "t": 1, "no": 0, "n": 0, "false": 0, "f": 0}

ISO_DATE = r"\d{4}-\d\d-\d\d"
DAY_COUNT = r"(-\d+|\d{5})([.,]\d+)?"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_BEFORE_YEAR = f"{_DAY}(?:[-/.]{_DAY}[-/.]|[- ]?{_MONTH}[- ]?)"
TWO_DIGIT_YEAR = rf"{_BEFORE_YEAR}\d\d([ :].*)?"
_TIME_OF_DAY = r"[ T:,]+\d\d?:\d\d.*$"
_NARROW = "0123456789.,+-"
_WIDE = "".join(chr(ord(mark) + 0xFEE0) for mark in _NARROW)  # as Japanese keyboards type them
_PLAIN_DATES = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")


def build_text_sql(column: str) -> str:
    bare = f"trim({column}, ' \t\r\n\u00a0\u202f')"
    # Not `in`: DuckDB turns a long one into a join, which loses the order of rows.
    is_missing = f"list_contains([{', '.join(map(quote_literal, MISSING_MARKERS))}], lower({bare}))"
    # Most values are long and unpadded, and a pattern finds that out far sooner than trim.
    return (
        f"(case when strlen({column}) > 4 and regexp_matches({column}, '^[$-~].*[!-~]$') "
        f"then {column} when not {is_missing} then {bare} end)"
    )


def build_number_sql(text: str, mark: str) -> str:
    """Parse `text` with the decimal `mark`. The other mark or a space may group digits."""
    decimal, group = (".", ",") if mark == "point" else (",", ".")
    groups = f"[{group} '\u2019\u00a0\u202f]"
    whole = rf"(\d*|[1-9]\d{{0,2}}({groups}\d{{3}})+)"
    shape = quote_literal(rf"[-+]?{whole}([{decimal}]\d*)?([eE][-+]?\d+)?")
    plain = f"translate({text}, '{_WIDE}\u2212', '{_NARROW}-')"
    bare = rf"regexp_replace({plain}, '[\s\p{{Zs}}]*[$€£%]\s*', '')"
    bare = rf"regexp_replace({bare}, '^\((.*)\)$|^(.+)-$', '-\1\2')"  # accountants' minus signs
    digits = f"replace(regexp_replace({bare}, {quote_literal(groups)}, '', 'g'), ',', '.')"
    return f"(case when regexp_full_match({bare}, {shape}) then try_cast({digits} as double) end)"


def build_date_sql(text: str, order: str, latest_year: int | None = None) -> str:
    """Parse `text` as a date. `order`, mdy or dmy, matters only for those such as 6/1/2008."""
    day = f"regexp_replace({text}, '{_TIME_OF_DAY}', '')"
    day = _add_century(day, latest_year) if latest_year else day
    unpacked = rf"regexp_replace({day}, '^(\d{{4}})(\d\d)(\d\d)(\d{{6}}|\.0)?$', '\1 \2 \3')"
    parted = rf"regexp_replace({unpacked}, '^(\d\d?)([A-Za-z]{{3}})(\d{{4}})$', '\1 \2 \3')"
    spaced = f"regexp_replace({parted}, '[-/., ]+', ' ', 'g')"
    ordered = "%m %d %Y" if order == "mdy" else "%d %m %Y"
    # %Y would take the 6 of 6/1/20 for a year.
    year_first = rf"regexp_matches({spaced}, '^\d{{4}} ')"
    year_last = rf"regexp_matches({spaced}, ' \d{{4}}$')"
    first = [shape for shape in _PLAIN_DATES if shape.startswith("%Y")]
    last = [ordered, *(shape for shape in _PLAIN_DATES if shape.endswith("%Y"))]
    return (
        f"cast(case when {year_first} then try_strptime({spaced}, {first}) "
        f"when {year_last} then try_strptime({spaced}, {last}) end as date)"
    )


def _add_century(day: str, latest_year: int) -> str:
    """Expand a two-digit year into the hundred years that end with `latest_year`."""
    century, last = divmod(latest_year, 100)
    recent = "|".join(f"{year:02}" for year in range(last + 1))
    for years, digits in ((recent, century), (r"\d\d", century - 1)):
        day = rf"regexp_replace({day}, '^({_BEFORE_YEAR})({years})$', '\1{digits}\2')"
    return day


def build_flag_sql(text: str) -> str:
    words = {**FLAGS, "1": 1, "1.0": 1, "0": 0, "0.0": 0}
    cases = " ".join(f"when '{word}' then {bool(value)}" for word, value in words.items())
    return f"(case lower({text}) {cases} end)"
