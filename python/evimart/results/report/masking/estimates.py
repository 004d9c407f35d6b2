"""Masking the tables that publish their own counts."""

from collections.abc import Sequence

import numpy as np

from evimart.results.report.masking.cohort import ARMS
from evimart.results.report.masking.counts import (
    MIN_COUNT,
    ROUNDING_UNIT,
    find_releasable,
    has_small_count,
    round_counts,
)
from evimart.results.report.masking.names import NameMasker
from evimart.results.rows import Row


def _count_cells(row: Row) -> np.ndarray:
    """Count the patients of each arm, and those with and without the event if it has one."""
    patients = np.array([row.get(f"{arm}_patients", 0) for arm in ARMS])
    events = np.array([row.get(f"{arm}_events", 0) for arm in ARMS])
    return np.concatenate([patients, events, np.maximum(patients - events, 0)])


def mask_estimates(
    estimates: Sequence[Row], analyses: Sequence[Row], names: NameMasker
) -> tuple[list[Row], list[Row]]:
    """Select the estimates that rest on no small cell, and the analyses that have one left.

    A subgroup is dropped too if the rest of its population has a small cell.
    """
    totals = {
        (row.analysis, row.outcome, row.measure): _count_cells(row)
        for row in estimates
        if row.subgroup == "all"
    }

    def is_releasable(row: Row) -> bool:
        cells = _count_cells(row)
        total = totals.get((row.analysis, row.outcome, row.measure), cells)
        is_named = not names.has_rare_name(f"{row.subgroup} {row.outcome_label}")
        return is_named and cells[:2].min() >= MIN_COUNT and find_releasable([cells], [total])[0]

    # A note can quote counts.
    selected = [row.replace(note=None) for row in estimates if is_releasable(row)]
    populations = {(row.analysis, row.subgroup) for row in selected}
    return selected, [
        row.replace(description=names.redact(row.description))
        for row in analyses
        if (row.analysis, row.subgroup) in populations
    ]


def mask_sizes(summary: Row, rows: Sequence[Row]) -> list[Row]:
    """Mask the arms' sizes in `rows` if few patients are missing or unmatched in any."""
    sizes = [f"{arm}_patients" for arm in ARMS]
    if has_small_count([summary.get(size) - row.get(size, 0) for row in rows for size in sizes]):
        return [row.replace(**dict.fromkeys(sizes)) for row in rows]
    return list(rows)


def _round_events(row: Row) -> Row:
    """Round the events to ten, and the rates to two digits so that they don't undo it."""
    columns = {}
    for arm in ARMS:
        events, rate = row.get(f"{arm}_events", 0), row.get(f"{arm}_rate")
        columns[f"{arm}_events"] = events and max(int(round_counts(events)), 2 * ROUNDING_UNIT)
        columns[f"{arm}_rate"] = rate and float(f"{rate:.2g}")
    return row.replace(**columns, is_rounded=True)


def mask_event_counts(rows: Sequence[Row], known: list[list[int]]) -> list[Row]:
    """Round the counts that are a small count from a `known` one, and add the others to `known`.

    Any two outcomes may be nested, as a composite and its component are.
    """
    masked = []
    for row in rows:
        events = [row.get(f"{arm}_events", 0) for arm in ARMS]
        if find_releasable([events], known)[0]:
            known.append(events)
            masked.append(row)
        else:
            masked.append(_round_events(row))
    return masked


def mask_risk_quarters(summary: Row, quarters: Sequence[Row]) -> list[Row]:
    """Select every quarter or none, since the others and the total would give a masked one."""
    for quarter in quarters:
        for arm in ARMS:
            size, known = (quarter.get(f"{arm}_{n}", 0) for n in ("patients", "known_outcomes"))
            cells = [known]
            if summary.outcome_kind == "binary":
                failures, risk = quarter.get(f"{arm}_failures", 0), quarter.get(f"{arm}_outcome", 0)
                # A weighted risk must not read as a small count either.
                cells = [failures, known - failures, round(size * risk), round(size * (1 - risk))]
            if known < MIN_COUNT or has_small_count(cells):
                return []
    return list(quarters)
