"""Formatting numbers and counts."""

import pandas as pd

NULL_TEXT = "\N{EN DASH}"
MASKED_TEXT = "masked"
SIMULATED_NOTICES = {
    "responders": "Simulated data: these patients are made up, and so is every result.",
    "trials": "Simulated data: these articles and trials are made up.",
}


def format_number(value: float | None) -> str:
    """Format with three significant digits, and without an exponent for a large number."""
    if value is None or pd.isna(value):
        return NULL_TEXT
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value + 0:#.3g}" if value else "0"


def format_percent(share: float | None, digits: int = 0) -> str:
    return NULL_TEXT if pd.isna(share) else f"{share:.{digits}%}"


def format_percentage_points(difference: float | None) -> str:
    return NULL_TEXT if difference is None or pd.isna(difference) else f"{100 * difference:z.1f}"


def format_standardised_difference(value: float | None) -> str:
    return NULL_TEXT if pd.isna(value) else f"{value:z.2f}"


def format_probability(probability: float | None) -> str:
    """Format a model's probability, which is never printed as 0% or 100%."""
    text = format_percent(probability)
    return {"100%": "over 99%", "0%": "under 1%"}.get(text, text)


def format_interval(
    estimate: float | None, low: float | None, high: float | None, *, is_share: bool = False
) -> str:
    """Format an estimate with its confidence limits; in percentage points if `is_share`."""
    format_value = format_percentage_points if is_share else format_number
    if pd.isna(estimate) or pd.isna(low):
        return format_value(estimate)
    return f"{format_value(estimate)} ({format_value(low)} to {format_value(high)})"


def format_p_value(value: float | None) -> str:
    if value is None or pd.isna(value):
        return NULL_TEXT
    return "< 0.001" if value < 0.001 else f"{value:#.2g}"


def format_count(count: float | None, is_rounded: bool = False) -> str:
    return MASKED_TEXT if count is None else f"{'≈ ' * is_rounded}{count:,.0f}"


def pluralize(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_identifier(name: str) -> str:
    """Format `risk_difference` as `Risk difference`. A name with a digit is a user's own."""
    if "_" in name and any(map(str.isdigit, name)):
        return name
    return (name[:1].upper() + name[1:]).replace("_", " ")
