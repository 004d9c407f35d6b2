"""Masking the names of levels, covariates and terms that few patients have."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from evimart.results.report.masking.cohort import ARMS, bound_varying_patients
from evimart.results.report.masking.counts import MIN_COUNT
from evimart.results.rows import Row

MASKED_NAME = "[masked]"


class NameMasker:
    """Find and redact `rare_names` in published text."""

    def __init__(self, rare_names: Iterable[str]) -> None:
        names = sorted({name for name in rare_names if name}, key=len, reverse=True)
        alternatives = "|".join(map(re.escape, names)) or "(?!)"
        self._pattern = re.compile(rf"(?<!\w)(?:{alternatives})(?!\w)")

    def redact(self, text: str | None) -> str:
        return self._pattern.sub(MASKED_NAME, text or "")

    def has_rare_name(self, text: str) -> bool:
        return self._pattern.search(text) is not None


def find_rare_covariates(summary: Row, balance: pd.DataFrame) -> pd.DataFrame:
    """Find the covariates that fewer than 11 patients have, or that 1 to 10 lack."""
    treated, comparator = (summary.get(f"{arm}_patients", 0) for arm in ARMS)
    counts = (balance.treated_mean * treated + balance.comparator_mean * comparator).round()
    is_rare_flag = (counts < MIN_COUNT) | (summary.patients - counts).between(1, MIN_COUNT - 1)
    varying_counts = bound_varying_patients(balance, "treated", treated)
    varying_counts += bound_varying_patients(balance, "comparator", comparator)
    is_rare_number = varying_counts.between(0, MIN_COUNT, "neither")
    return balance[is_rare_flag.where(balance.is_flag, is_rare_number).astype(bool)]


def select_common_terms(
    terms: Sequence[Row], summary: Row, balance: pd.DataFrame, names: NameMasker
) -> list[Row]:
    """Select the terms that may be named. A condition whose count is unpublished may not."""
    covariates = set(balance.covariate)

    def is_common(term: Row) -> bool:
        if names.has_rare_name(term.label):
            return False
        if (count := term.get("patients")) is not None:
            return count >= MIN_COUNT and not 0 < summary.patients - count < MIN_COUNT
        return term.term in covariates or not term.is_binary

    return list(filter(is_common, terms))
