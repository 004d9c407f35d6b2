"""Masking the counts that describe the cohort."""

import numpy as np
import pandas as pd

from evimart.results.report.masking.counts import (
    MIN_COUNT,
    find_releasable,
    has_small_count,
    is_small_when_rounded,
    round_counts,
)
from evimart.results.rows import Row

ARMS = ("treated", "comparator")


def mask_summary(summary: Row) -> Row:
    """Mask complementary parts of the cohort together, since the total less one is the other."""
    masked = vars(summary).copy()
    for parts in (("treated_patients", "comparator_patients"), ("train_patients", "test_patients")):
        if has_small_count([masked[part] or 0 for part in parts]) or has_small_count(
            summary.patients
        ):
            masked |= dict.fromkeys(parts)
    masked["patients"] = None if has_small_count(summary.patients) else summary.patients
    return Row(**masked)


def mask_attrition(steps: list[Row]) -> list[Row]:
    """Mask small counts and differences. The cohort's size has priority, then the input's."""
    order = list(dict.fromkeys([len(steps) - 1, *range(len(steps))]))
    is_shown = dict(zip(order, find_releasable([steps[i].patients for i in order]), strict=True))
    return [
        Row(
            rule=step.rule,
            is_applied=step.is_applied,
            is_look_ahead=step.get("is_look_ahead"),
            patients=step.patients if is_shown[i] else None,
        )
        for i, step in enumerate(steps)
    ]


def mask_balance(summary: Row, balance: pd.DataFrame) -> pd.DataFrame:
    """Drop the covariates that few patients in an arm have or lack, and round the counts.

    Any two flags may be nested, or be levels of one category, without the study knowing it.
    Rounding keeps their differences inexact. `balance` needs its variables' `low` and `high`.
    """
    sizes = {arm: getattr(summary, f"{arm}_patients") for arm in ARMS}
    is_suppressed = np.any([_is_rare(balance, arm, size) for arm, size in sizes.items()], axis=0)
    totals = np.array(list(sizes.values()))
    flag_counts = (balance[[f"{arm}_mean" for arm in ARMS]].to_numpy(float) * totals).round()
    indices = np.flatnonzero(balance.is_flag & ~is_suppressed)
    for levels in balance.iloc[indices].groupby("variable").indices.values():
        is_suppressed[
            indices[levels][_select_complementary(flag_counts[indices[levels]], totals)]
        ] = True
    shown = balance[~is_suppressed].copy()

    flags = shown.is_flag
    is_unweighted = all(
        np.allclose(balance[f"{arm}_mean"], balance[f"{arm}_weighted_mean"]) for arm in ARMS
    )
    for arm, size in sizes.items():
        for column in (f"{arm}_mean", f"{arm}_weighted_mean"):
            counts = np.minimum(round_counts(shown[column] * size), size)
            shown[column] = shown[column].mask(flags, counts / size)
    # The true difference would undo the rounding, so that of flags is of the rounded shares.
    p, q = (shown[f"{arm}_mean"].where(flags) for arm in ARMS)
    difference = ((p - q) / np.sqrt((p * (1 - p) + q * (1 - q)) / 2)).mask(p == q, 0)
    shown["difference_before"] = shown.difference_before.mask(flags, difference).round(2)
    after = shown.difference_before if is_unweighted else shown.difference_after
    return shown.assign(difference_after=after.round(2))


def _is_rare(balance: pd.DataFrame, arm: str, size: int) -> np.ndarray:
    count = np.round(balance[f"{arm}_mean"] * size)
    is_rare_flag = is_small_when_rounded(count) | is_small_when_rounded(size - count)
    is_rare_flag |= _appears_small(size, count)
    is_rare_flag |= _appears_small(size, balance[f"{arm}_weighted_mean"] * size)
    is_rare_number = bound_varying_patients(balance, arm, size).between(0, MIN_COUNT, "neither")
    return np.where(balance.is_flag, is_rare_flag, is_rare_number)


def bound_varying_patients(balance: pd.DataFrame, arm: str, size: int) -> pd.Series:
    """Return a lower bound on the patients of `arm` who are away from a covariate's extreme.

    A number that nearly everyone has at its least or greatest value is effectively a flag. The
    bound is the Cauchy-Schwarz inequality. A constant gives 0.
    """
    mean, deviation = balance[f"{arm}_mean"], balance[f"{arm}_sd"]
    gap = np.minimum((mean - balance.low) ** 2, (mean - balance.high) ** 2)
    return (size * gap / (gap + deviation**2)).where(deviation > 0, 0)


def _appears_small(size: int, counts: pd.Series) -> np.ndarray:
    """Return whether the rounded count, or the arm less that, would read as a small one."""
    rest = size - round_counts(counts)
    return is_small_when_rounded(counts) | ((rest > 0) & (rest < MIN_COUNT))


def _select_complementary(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Select levels to suppress, rarest first, until the others leave no small remainder."""
    order = np.argsort(counts.sum(axis=1), kind="stable")
    for dropped_count in range(len(order)):
        if not has_small_count(totals - counts[order[dropped_count:]].sum(axis=0)):
            return order[:dropped_count]
    return order


def mask_histogram(bins: pd.DataFrame) -> pd.DataFrame:
    """Merge bins with few patients into their neighbours, preserving the area."""
    bars, propensity = [], bins[bins.quantity == "propensity"]
    for (treated, arm), arm_bins in propensity.sort_values("bin_low").groupby(["treated", "arm"]):
        cumulative, sides = (
            arm_bins.patients.cumsum(),
            np.array([arm_bins.patients, arm_bins.patients.shift(-1)]),
        )
        # An edge between an empty bin and a sparse one would mark a single patient's value.
        is_edge = np.asarray((sides >= MIN_COUNT).any(axis=0) | (sides > 0).all(axis=0))
        is_edge[is_edge] = find_releasable(list(cumulative[is_edge]), known=[cumulative.max()])
        for _, joined in arm_bins.groupby(np.r_[0, np.cumsum(is_edge)[:-1]]):
            edges = {"bin_low": joined.bin_low.min(), "bin_high": joined.bin_high.max()}
            bars.append({"treated": treated, "arm": arm, "share": joined.share.mean()} | edges)
    return pd.DataFrame(bars).assign(quantity="propensity")
