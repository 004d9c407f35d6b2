"""Matching and stratification on the propensity score, each expressed as weights."""

import heapq

import numpy as np

from evimart.stats.options import Estimand
from evimart.stats.weighting import compute_inverse_weights

_MIN_STRATA, _MAX_STRATA = 5, 50
_PATIENTS_PER_STRATUM = 50  # of the smaller arm


def match_pairs(scores: np.ndarray, treated: np.ndarray, max_distance: float) -> np.ndarray:
    """Match without replacement, the closest pair first. Return rows of (comparator, treated).

    The closest remaining pair is always adjacent in sorted order, so a heap of adjacent pairs over
    a linked list finds it in O(n log n) overall.
    """
    order = np.argsort(scores, kind="stable")
    values, arms, count = scores[order].tolist(), treated[order].tolist(), len(order)
    gaps = np.diff(scores[order])
    starts = np.flatnonzero((np.diff(treated[order]) != 0) & (gaps <= max_distance))
    heap = list(zip(gaps[starts].tolist(), starts.tolist(), (starts + 1).tolist(), strict=True))
    heapq.heapify(heap)
    previous, following = list(range(-1, count)), list(range(1, count + 2))
    is_matched, pairs = [False] * count, []
    while heap:
        _, left, right = heapq.heappop(heap)
        if is_matched[left] or is_matched[right]:
            continue
        is_matched[left] = is_matched[right] = True
        pairs.append((right, left) if arms[left] else (left, right))
        left, right = previous[left], following[right]
        following[left], previous[right] = right, left  # the ends write to a spare last entry
        is_candidate = left >= 0 and right < count and arms[left] != arms[right]
        if is_candidate and (gap := values[right] - values[left]) <= max_distance:
            heapq.heappush(heap, (gap, left, right))
    return order[np.array(pairs, int).reshape(-1, 2)]


def compute_matching_weights(
    logits: np.ndarray,
    treated: np.ndarray,
    caliper: float,
    max_ratio: int = 1,
    *,
    reuses_comparators: bool = False,
) -> np.ndarray:
    """Return 1 for a matched treated patient, 1/k for each of their k comparators, else 0.

    Without reuse, the matched sample follows whichever arm is scarcer at each propensity. It
    represents the treated only if comparators outnumber them everywhere.

    Args:
        logits: The logit of each patient's propensity.
        treated: Each patient's arm.
        caliper: The maximum distance within a pair, in standard deviations of `logits`.
        max_ratio: The maximum of k.
        reuses_comparators: Whether matching is repeated for the treated who are left, each time
            with all comparators, whose weights add up.
    """
    max_distance = caliper * logits.std()
    weights, rows = np.zeros(len(treated)), np.argsort(logits, kind="stable")
    while (added := _match_sets(logits[rows], treated[rows], max_distance, max_ratio)).any():
        weights[rows] += added
        rows = rows[~treated[rows] | (added == 0)]
        if not (reuses_comparators and len(left := logits[rows[treated[rows]]])):
            break
        rows = rows[logits[rows] >= left[0] - max_distance]  # so that later passes are short
    return weights


def _match_sets(
    logits: np.ndarray, treated: np.ndarray, max_distance: float, max_ratio: int
) -> np.ndarray:
    """Return the weights of one pass. Each round gives a treated patient at most one comparator."""
    partners, is_available = np.full(len(treated), -1), np.ones(len(treated), bool)
    for _ in range(max_ratio):
        rows = np.flatnonzero(is_available)
        comparators, cases = rows[match_pairs(logits[rows], treated[rows], max_distance)].T
        partners[comparators] = cases
        is_available = ~treated & (partners < 0)
        is_available[cases] = True
    set_sizes = np.bincount(partners[partners >= 0], minlength=len(treated))
    return np.where(partners >= 0, 1 / set_sizes[partners].clip(1), set_sizes > 0)


def choose_stratum_count(smaller_arm_size: int) -> int:
    return min(max(smaller_arm_size // _PATIENTS_PER_STRATUM, _MIN_STRATA), _MAX_STRATA)


def compute_stratum_weights(
    scores: np.ndarray, treated: np.ndarray, estimand: Estimand, stratum_count: int | None = None
) -> np.ndarray:
    """Return weights that standardise each arm to the target population's propensity strata.

    A stratum that lacks an arm gets the weight 0.

    Args:
        scores: Each patient's propensity, or its logit.
        treated: Each patient's arm.
        estimand: The target population. For `treated`, the strata are quantiles of that arm.
        stratum_count: The default grows with the smaller arm: five strata leave a tenth of the
            confounding, which matters more as the standard error shrinks.
    """
    count = stratum_count or choose_stratum_count(min(treated.sum(), (~treated).sum()))
    reference = scores[treated] if estimand == "treated" else scores
    cuts = np.quantile(reference, np.arange(1, count) / count)
    # A score that many patients share, and so is a cut itself, forms a stratum of its own.
    is_shared = np.isin(scores, cuts[1:][np.diff(cuts) == 0])
    strata = 2 * np.searchsorted(cuts, scores) + is_shared
    shares = (np.bincount(strata, treated) / np.bincount(strata).clip(1))[strata]
    is_mixed, weights = (shares > 0) & (shares < 1), np.zeros(len(treated))
    if is_mixed.any():
        ones = np.ones(is_mixed.sum())
        weights[is_mixed] = compute_inverse_weights(
            shares[is_mixed], treated[is_mixed], estimand, ones
        )
    return weights
