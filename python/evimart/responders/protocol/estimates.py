"""The table of every estimate: each analysis, subgroup, outcome and measure."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from evimart.parallel import map_parallel
from evimart.responders.adjustment.population import Population
from evimart.responders.fitted import FittedStudy
from evimart.responders.patients.checks import MIN_ARM_SIZE
from evimart.responders.protocol.analyses import FittedAnalysis, Sources, fit_analyses
from evimart.responders.protocol.calibration import Calibrator
from evimart.responders.protocol.comparisons import NEGATIVE_CONTROL, OutcomeComparer, OutcomeKey
from evimart.responders.protocol.measures import TOO_FEW_PATIENTS, Comparison
from evimart.responders.protocol.settings import PRIMARY
from evimart.responders.protocol.subgroups import Subgroup, read_subgroups
from evimart.responders.tables.rows import (
    ARMS,
    BOOLEAN,
    DOUBLE,
    ESTIMATE_COLUMNS,
    INTEGER,
    TEXT,
    Row,
    build_from_rows,
    describe_estimate,
)
from evimart.responders.threads import choose_thread_count, limit_native_threads
from evimart.stats.balance import MAX_STANDARDISED_DIFFERENCE, BalanceChecker
from evimart.stats.empirical_null import compute_heterogeneity_p_value
from evimart.stats.estimates import Estimate

ALL = "all"
_COLUMNS = {
    "position": INTEGER,
    **dict.fromkeys(("analysis", "outcome", "outcome_label", "role", "subgroup"), TEXT),
    **dict.fromkeys(("subgroup_variable", "measure", "unit", "estimator", "note"), TEXT),
    **dict.fromkeys(("horizon", "interaction_p_value", "test_p_value"), DOUBLE),
    "is_control_test": BOOLEAN,  # a negative control's first measure, which the gate tests
    **ESTIMATE_COLUMNS,
    **{f"calibrated_{name}": DOUBLE for name in ("estimate", "ci_low", "ci_high", "p_value")},
    **{f"{arm}_{name}": pa.int64() for arm in ARMS for name in ("patients", "events", "size")},
    **{
        f"{arm}_{name}": DOUBLE
        for arm in ARMS
        for name in ("person_years", "rate", "risk", "rmst", "mean")
    },
    # These describe an analysis in a subgroup, and repeat on each of its rows.
    **dict.fromkeys(("description", "adjustment", "estimand", "follow_up", "null_measure"), TEXT),
    **dict.fromkeys(("max_standardised_difference", "null_mean", "null_sd"), DOUBLE),
    **dict.fromkeys(("systematic_error", "systematic_error_p_value"), DOUBLE),
    **dict.fromkeys(("is_balanced", "has_systematic_error"), BOOLEAN),
    "control_count": INTEGER,
}


@limit_native_threads()
def build_estimates_table(fitted: FittedStudy | None, sources: Sources) -> pa.Table:
    """Estimate the whole protocol. Only a few analyses' covariates are in memory at a time."""
    if not fitted:
        return build_from_rows(_COLUMNS, [])

    def list_tasks() -> Iterator[Callable[[], list[Row]]]:
        """Read and fit in the calling thread, which alone may use the database connection."""
        subgroups: dict[str | None, list[Subgroup]] = {}
        for analysis in fit_analyses(fitted.adjuster, sources):
            cohort = fitted.populations[ALL] if analysis.name == PRIMARY else None
            if (comparator := analysis.study.comparator) not in subgroups:
                subgroups[comparator] = read_subgroups(analysis.study, sources.read_cohort)
            yield partial(_describe_analysis, analysis, sources, subgroups[comparator], cohort)

    thread_count = choose_thread_count(len(fitted.patients))
    results = map_parallel(operator.call, list_tasks(), thread_count, thread_count + 1)
    rows = enumerate(chain.from_iterable(results), 1)
    return build_from_rows(_COLUMNS, (row | {"position": position} for position, row in rows))


def _describe_analysis(
    analysis: FittedAnalysis, sources: Sources, subgroups: list[Subgroup], cohort: Population | None
) -> list[Row]:
    """Return an analysis's rows. `cohort` is its whole population, if that is fitted already."""
    patients, comparer = analysis.patients, OutcomeComparer(analysis, sources.claims)
    levels: list[tuple[str | None, str, np.ndarray]] = [(None, ALL, np.arange(len(patients)))]
    levels += [(group.variable, group.name, group.find_rows(patients)) for group in subgroups]
    rows: list[Row] = []
    contrasts: dict[tuple[str | None, ...], list[tuple[Row, Estimate]]] = defaultdict(list)
    for variable, name, indices in levels:
        keys, comparisons = _compare_level(
            analysis, comparer, indices, None if variable else cohort
        )
        keys |= _describe_settings(analysis) | {"subgroup": name, "subgroup_variable": variable}
        for row, estimate in _describe_comparisons(comparisons):
            rows.append(row | keys)
            contrasts[variable, row["outcome"], row["measure"]].append((rows[-1], estimate))
    for members in contrasts.values():
        p_value = compute_heterogeneity_p_value([estimate for _, estimate in members])
        for row, _ in members:
            row["interaction_p_value"] = p_value
    return rows


def _describe_settings(analysis: FittedAnalysis) -> Row:
    return {
        "analysis": analysis.name,
        "description": analysis.description,
        "adjustment": analysis.study.adjustment,
        "estimand": analysis.study.estimand,
        "follow_up": analysis.follow_up,
    }


def _compare_level(
    analysis: FittedAnalysis,
    comparer: OutcomeComparer,
    indices: np.ndarray,
    population: Population | None,
) -> tuple[Row, dict[OutcomeKey, Comparison]]:
    """Rebalance the patients at `indices`, and return their diagnostics and comparisons."""
    patients, adjuster = analysis.patients, analysis.adjuster

    def count_arms(rows: np.ndarray) -> tuple[Row, bool]:
        sizes = np.bincount(patients.treated[rows], minlength=2)
        known = np.bincount(patients.treated[rows], ~patients.is_missing[rows], 2)
        return {f"{arm}_size": sizes[i] for i, arm in enumerate(ARMS)}, known.min() >= MIN_ARM_SIZE

    keys, is_large = count_arms(indices)
    if not (adjuster and is_large):
        return keys, comparer.explain(analysis.note or TOO_FEW_PATIENTS)
    population = population or adjuster.fit_population(indices)
    treated, weights = population.treated, population.weights.treatment
    keys, is_large = count_arms(indices[weights > 0])
    if not is_large:
        return keys, comparer.explain(TOO_FEW_PATIENTS)
    if patients.covariates:
        checker = BalanceChecker(population.design, len(patients.covariates))
        balance = checker.compare_groups(~treated, treated, weights)
        del checker  # it holds a second matrix of the design's size
        keys["max_standardised_difference"] = largest = np.abs(balance.after).max()
        # Chance alone takes some covariate past the limit in a subgroup or in a trial.
        allows_chance = len(indices) < len(patients) or analysis.study.treatment_probability
        is_within_chance = allows_chance and balance.is_within_chance(0.05)
        keys["is_balanced"] = bool(largest <= MAX_STANDARDISED_DIFFERENCE or is_within_chance)
    return keys, comparer.compare(adjuster, population)


def _describe_comparisons(
    comparisons: dict[OutcomeKey, Comparison],
) -> Iterator[tuple[Row, Estimate]]:
    calibrator = Calibrator(comparisons)
    diagnostics = calibrator.describe_null()
    for key, comparison in comparisons.items():
        for measure, estimate in comparison.estimates.items():
            row = asdict(key) | comparison.shared | comparison.details[measure] | diagnostics
            row |= describe_estimate(estimate) | calibrator.calibrate(key, measure, estimate)
            is_first = measure == next(iter(comparison.estimates))
            row["is_control_test"] = is_first and key.role == NEGATIVE_CONTROL
            yield {"measure": measure, "test_p_value": estimate.p_value} | row, estimate
