"""Table 1: baseline covariates by arm, or by split."""

from typing import Any

import pandas as pd

from evimart.results.rows import Row
from evimart.results.views.blocks import Table
from evimart.results.views.formatting import (
    format_number,
    format_percent,
    format_standardised_difference,
)

_SYNONYMS = {r"\b(?:female|male|gender|sex)\b": "sex gender"}
_MAX_EXPANDED_ROWS = 60


def filter_covariates(balance: pd.DataFrame, query: str) -> pd.DataFrame:
    """Keep the covariates whose label, name or family holds every word of `query`."""
    fields = balance[["label", "variable", "family"]].astype("string").fillna("")
    text = (fields.label + " " + fields.variable + " " + fields.family).str.lower()
    for pattern, synonyms in _SYNONYMS.items():
        text = text.mask(text.str.contains(pattern), text + " " + synonyms)
    is_match = pd.Series(True, balance.index)
    for word in query.lower().split():
        is_match &= text.str.contains(word, regex=False)
    return balance[is_match]


def build_numeric_table(summary: Row, balance: pd.DataFrame, is_by_arm: bool) -> pd.DataFrame:
    """Build Table 1 with one number a cell, so that a grid sorts it numerically."""
    groups = {"train": "Training set", "test": "Test set"}
    if is_by_arm:
        groups = {"treated": summary.treated_label, "comparator": summary.comparator_label}
    multiplier = balance.is_flag.map({True: 100, False: 1})
    columns = {"Covariate": _get_labels(balance) + multiplier.map({100: ", %", 1: ", mean"})}
    columns |= {label: multiplier * balance[f"{key}_mean"] for key, label in groups.items()}
    columns["SMD"] = balance.difference_before if is_by_arm else balance.difference_split
    if is_by_arm:
        columns["SMD, weighted"] = balance.difference_after
        for key, label in groups.items():
            columns[f"{label}, weighted"] = multiplier * balance[f"{key}_weighted_mean"]
    for key, label in groups.items():
        counts = (balance[f"{key}_mean"] * summary.get(f"{key}_patients", 0)).round()
        columns[f"{label}, n"] = counts.where(balance.is_flag)
        columns[f"{label}, SD"] = balance[f"{key}_sd"].mask(balance.is_flag)
    return pd.DataFrame(columns).round(2).replace(-0.0, 0.0)


def build_masked_table(summary: Row, balance: pd.DataFrame) -> Table:
    """Build Table 1 from masked rows. Every figure of a flag is marked as approximate."""
    arms = {"treated": summary.treated_label, "comparator": summary.comparator_label}
    rows = []
    for label, row in zip(_get_labels(balance), balance.to_dict("records"), strict=True):
        cells = {}
        for arm, arm_label in arms.items():
            mean, size = row[f"{arm}_mean"], summary.get(f"{arm}_patients")
            cells[arm_label] = (
                f"{mean * size:,.0f} ({format_percent(mean, 1)})"
                if row["is_flag"]
                else f"{_format_mean(mean, row)} ± {format_number(row[f'{arm}_sd'])}"
            )
        cells["SMD"] = format_standardised_difference(row["difference_before"])
        for arm, arm_label in arms.items():
            mean = row[f"{arm}_weighted_mean"]
            text = format_percent(mean, 1) if row["is_flag"] else _format_mean(mean, row)
            cells[f"{arm_label}, weighted"] = text
        cells["SMD, weighted"] = format_standardised_difference(row["difference_after"])
        prefix = "≈ " if row["is_flag"] else ""
        rows.append({"Covariate": label} | {name: prefix + text for name, text in cells.items()})
    is_long = len(rows) > _MAX_EXPANDED_ROWS
    return Table(rows, collapsed_label=f"{len(rows):,} covariates" if is_long else "")


def _format_mean(mean: float, row: dict[str, Any]) -> str:
    """Give a decimal to a large mean with a small spread, such as that of a calendar year."""
    return f"{mean:.1f}" if abs(mean) >= 100 and row["treated_sd"] < 10 else format_number(mean)


def _get_labels(balance: pd.DataFrame) -> pd.Series:
    return balance.label.mask(balance.is_imputed, balance.label + " (missing values imputed)")
