"""A study's aggregate tables."""

from dataclasses import dataclass, field
from operator import attrgetter

import pandas as pd
from ibis import _

from evimart.results.rows import Row, fetch_frame
from evimart.results.snapshot import Snapshot


@dataclass(frozen=True)
class StudyData:
    """What the pages and the report show of a study. A table that the results lack is empty."""

    summary: Row
    attrition: list[Row]
    diagnostics: list[Row] = field(default_factory=list)
    effects: list[Row] = field(default_factory=list)
    hazard_ratios: list[Row] = field(default_factory=list)
    negative_controls: list[Row] = field(default_factory=list)
    risks: list[Row] = field(default_factory=list)
    influential_covariates: list[Row] = field(default_factory=list)
    estimates: list[Row] = field(default_factory=list)
    analyses: list[Row] = field(default_factory=list)
    risk_quarters: list[Row] = field(default_factory=list)
    balance: pd.DataFrame = field(default_factory=pd.DataFrame)
    histograms: pd.DataFrame = field(default_factory=pd.DataFrame)
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    incidence: pd.DataFrame = field(default_factory=pd.DataFrame)
    is_masked: bool = False

    @property
    def headline(self) -> Row | None:
        return next((effect for effect in self.effects if effect.is_headline), None)


def get_summary(results: Snapshot) -> Row:
    return results.get_rows("responders.summary")[0]


def get_sorted_rows(results: Snapshot, table: str, column: str = "position") -> list[Row]:
    return sorted(results.get_rows(table), key=attrgetter(column))


def get_follow_up_strategy(results: Snapshot) -> str:
    """Return the primary analysis's strategy, such as `on_treatment_30`. A table has none."""
    analyses = get_sorted_rows(results, "responders.analyses")
    return analyses[0].get("follow_up", "") if analyses else ""


def load_study(results: Snapshot) -> StudyData:
    return results.memoize("responders", "study", lambda: _fetch_study(results))


def _fetch_study(results: Snapshot) -> StudyData:
    def get_cohort_rows(table: str) -> list[Row]:
        return [row for row in results.get_rows(table) if row.population == "all"]

    summary = get_summary(results)
    diagnostics = get_sorted_rows(results, "responders.gates")
    return StudyData(
        summary=summary,
        attrition=get_sorted_rows(results, "responders.attrition", "step"),
        # With no covariates these two pass trivially.
        diagnostics=[
            g for g in diagnostics if summary.covariates or g.gate not in ("balance", "equipoise")
        ],
        effects=get_cohort_rows("responders.average_effects"),
        hazard_ratios=get_cohort_rows("responders.hazard_ratios"),
        negative_controls=results.get_rows("responders.negative_controls"),
        risks=sorted(results.get_rows("responders.risks"), key=lambda row: row.cause != "event"),
        influential_covariates=[
            row
            for row in results.get_rows("responders.covariate_influence")
            if row.is_influential and row.may_follow_treatment
        ],
        incidence=_fetch_incidence(results),
        estimates=get_sorted_rows(results, "responders.estimates"),
        analyses=get_sorted_rows(results, "responders.analyses"),
        risk_quarters=get_sorted_rows(results, "responders.risk_quarters", "quarter"),
        balance=_fetch_balance(results),
        histograms=fetch_frame(results.get_table("responders.histograms")),
        curves=fetch_curves(results, None),
    )


def _fetch_incidence(results: Snapshot) -> pd.DataFrame:
    if not results.has_table("responders.cumulative_incidence"):
        return pd.DataFrame()
    curves = results.get_table("responders.cumulative_incidence").filter(_.incidence.notnull())
    return fetch_frame(curves.order_by("cause", _.treated.desc(), "time"))


def _fetch_balance(results: Snapshot) -> pd.DataFrame:
    """Add each covariate's range, and whether its statistics include imputed values."""
    variables = results.get_table("responders.variables")
    balance = results.get_table("responders.balance").join(
        variables.select("variable", "low", "high", "kind", "missing"), "variable"
    )
    is_indicator = _.covariate == _.variable + " is missing"
    is_imputed = (_.missing > 0) & (_.kind != "category") & ~is_indicator
    return fetch_frame(balance.mutate(is_imputed=is_imputed).order_by("position"))


def fetch_curves(results: Snapshot, method: str | None) -> pd.DataFrame:
    """Fetch the survival curves of the score groups of `method` or, with None, of the cohort."""
    curves = results.get_table("responders.survival_curves").filter(
        _.method == method if method else _.method.isnull(), _.survival.notnull()
    )
    return fetch_frame(curves.order_by("percent", _.side.desc(), _.treated.desc(), "time"))
