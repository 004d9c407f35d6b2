"""The scores, and their validation."""

from dataclasses import dataclass, field

import pandas as pd
from ibis import _

from evimart.errors import InputError, suggest_name
from evimart.results.queries.study import fetch_curves, get_summary, load_study
from evimart.results.rows import Row, fetch_frame, fetch_rows
from evimart.results.snapshot import Snapshot


@dataclass(frozen=True)
class ScoreData:
    """One method's score. `groups` run from the highest scores to the lowest."""

    test: Row
    terms: list[Row]
    groups: list[Row] = field(default_factory=list)
    percentiles: list[Row] = field(default_factory=list)
    calibration: list[Row] = field(default_factory=list)
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    lookup_cells: list[Row] = field(default_factory=list)
    masked_term_count: int = 0

    @property
    def has_points(self) -> bool:
        """Whether the score is exactly its points card. Other methods' points are rounded."""
        return self.test.method == "benefit"


def list_score_tests(results: Snapshot) -> list[Row]:
    """List a row for each method, the recommended one first."""
    tests = results.get_rows("responders.score_tests")
    return sorted(tests, key=lambda test: (not test.is_recommended, test.method))


def list_terms(results: Snapshot, method: str) -> list[Row]:
    """List the terms of `method`. One that `is_binary` is 0 or 1; any other is an amount."""
    balance = load_study(results).balance
    is_flag = dict(zip(balance.covariate, balance.is_flag, strict=True))
    terms = [term for term in results.get_rows("responders.score_terms") if term.method == method]
    return [
        term.replace(
            is_binary=is_flag.get(term.term, True), component=term.get("component", "effect")
        )
        for term in sorted(terms, key=lambda term: term.position)
    ]


def load_score(results: Snapshot, method: str | None = None) -> ScoreData:
    """Load the score of `method`, by default the recommended one."""
    tests = {test.method: test for test in list_score_tests(results)}
    name = method or get_summary(results).recommended_method
    if name not in tests:
        raise InputError(f"The results have no method '{name}'. {suggest_name(name, tests)}")
    return results.memoize(
        "responders", ("score", name), lambda: _fetch_score(results, tests[name])
    )


def _fetch_score(results: Snapshot, test: Row) -> ScoreData:
    def get_method_rows(table: str) -> list[Row]:
        return [row for row in results.get_rows(table) if row.method == test.method]

    percentiles = results.get_table("responders.percentile_effects")
    return ScoreData(
        test=test,
        terms=list_terms(results, test.method),
        groups=sorted(
            get_method_rows("responders.score_groups"),
            key=lambda group: 200 - group.percent if group.side == "bottom" else group.percent,
        ),
        percentiles=fetch_rows(
            percentiles.filter(_.method == test.method).order_by("term", "percent", _.side.desc())
        ),
        calibration=sorted(
            get_method_rows("responders.calibration"), key=lambda group: group.score_group
        ),
        curves=fetch_curves(results, test.method),
        lookup_cells=results.get_rows("responders.benefit_table")
        if test.method == "benefit"
        else [],
    )


def fetch_scored_patients(results: Snapshot) -> pd.DataFrame:
    """Fetch each patient's arm, outcome and recommended score, to count suppressed cells."""
    summary = get_summary(results)
    method, is_failure = summary.recommended_method, _.is_event.fill_null(False)
    if summary.get("death_strategy") == "composite":
        is_failure |= _.is_death.fill_null(False)
    scores = results.get_table("responders.patient_scores").filter(_.method == method)
    cohort = results.get_table("responders.cohort")
    patients = cohort.left_join(scores.select("patient_id", "score"), "patient_id")
    return fetch_frame(
        patients.select(
            "treated",
            "success",
            "time",
            "score",
            is_test=(_.split == "test").fill_null(False),
            is_event=is_failure,
        )
    )
