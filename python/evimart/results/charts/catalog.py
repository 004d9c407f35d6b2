"""The dashboard's charts, by name."""

import inspect
from collections.abc import Callable
from typing import Any

from evimart.errors import InputError, suggest_name
from evimart.results.charts import cohort, curves, diagrams, effects
from evimart.results.charts.model import draw_confidence, draw_reliability
from evimart.results.charts.style import CONFIG, Chart
from evimart.results.queries.patients import fetch_timeline, find_patient
from evimart.results.queries.scores import load_score
from evimart.results.queries.search import fetch_model_calibration
from evimart.results.queries.study import get_summary, load_study
from evimart.results.snapshot import Snapshot
from evimart.results.views.benefit import label_quarters
from evimart.results.views.cohort import build_attrition_figure
from evimart.results.views.curves import get_survival_domain
from evimart.results.views.estimates import get_estimate_scale, list_measures
from evimart.results.views.protocol import list_design_windows
from evimart.results.views.risks import build_incidence_figure
from evimart.results.views.scale import get_gain_scale, get_scale
from evimart.results.views.search import build_prisma_figure
from evimart.results.views.study import build_histogram_figure, label_estimates

_DEFAULT_WIDTH = 560


def _draw_effects(results: Snapshot) -> Chart:
    study = load_study(results)
    estimates = label_estimates(study.summary, study.effects)
    return effects.draw_forest(get_scale(study.summary), estimates)


def _draw_survival(results: Snapshot, group: str | None = None, method: str | None = None) -> Chart:
    points = load_study(results).curves
    if group or method:
        points = load_score(results, method).curves
        if group not in (groups := points.score_group.unique()):
            raise InputError(f"group: no score group '{group}'. {suggest_name(str(group), groups)}")
        points = points[points.score_group == group]
    return curves.draw_curves(get_summary(results), points, get_survival_domain(points))


def _draw_incidence(results: Snapshot, cause: str = "event") -> Chart:
    study = load_study(results)
    risks = {risk.cause: risk for risk in study.risks}
    if cause not in risks:
        raise InputError(f"cause: the results have no '{cause}'. {suggest_name(cause, risks)}")
    return build_incidence_figure(study, risks[cause]).chart


def _draw_estimates(results: Snapshot, measure: str | None = None) -> Chart:
    study = load_study(results)
    measures = list_measures(study.estimates)
    if (measure := measure or measures[0]) not in measures:
        raise InputError(f"measure: no '{measure}'. {suggest_name(measure, measures)}")
    rows = {
        f"{row.outcome_label} ({row.analysis}, {row.subgroup})": row
        for row in study.estimates
        if row.measure == measure and row.role != "negative_control"
    }
    return effects.draw_forest(get_estimate_scale(study.summary, measure), rows)


def _draw_baseline_risk(results: Snapshot) -> Chart:
    study = load_study(results)
    return effects.draw_forest(get_gain_scale(study.summary), label_quarters(study.risk_quarters))


def _draw_percentiles(results: Snapshot, method: str | None = None, side: str = "top") -> Chart:
    if side not in ("top", "bottom"):
        raise InputError(f"side: give 'top' or 'bottom', not {side!r}.")
    score = load_score(results, method)
    scale = get_scale(get_summary(results), score.test)
    return effects.draw_percentiles(scale, score.percentiles, side)


def _draw_calibration(results: Snapshot, method: str | None = None) -> Chart:
    score = load_score(results, method)
    return effects.draw_calibration(get_scale(get_summary(results), score.test), score.calibration)


def _draw_timeline(results: Snapshot, patient_id: str | None = None) -> Chart:
    if not (patient := find_patient(results, patient_id and str(patient_id))):
        raise InputError("patient_id: the cohort has no such patient.")
    return cohort.draw_timeline(get_summary(results), fetch_timeline(results, patient.patient_id))


def _draw_balance(results: Snapshot, max_covariates: int = 25) -> Chart:
    return cohort.draw_love_plot(load_study(results).balance, max_covariates)


def _draw_model_confidence(results: Snapshot, model: str = "default") -> Chart:
    return draw_confidence(fetch_model_calibration(results, model))


def _draw_model_calibration(results: Snapshot, model: str = "default") -> Chart:
    return draw_reliability(fetch_model_calibration(results, model))


# Each chart has the table that must have rows, and the function that draws it.
_CHARTS: dict[str, tuple[str, Callable[..., Chart]]] = {
    "attrition": (
        "responders.attrition",
        lambda results: build_attrition_figure(load_study(results).attrition).chart,
    ),
    "design": (
        "responders.design_windows",
        lambda results: diagrams.draw_design(list_design_windows(results)),
    ),
    "effects": ("responders.average_effects", _draw_effects),
    "balance": ("responders.balance", _draw_balance),
    "overlap": (
        "responders.histograms",
        lambda results: build_histogram_figure(load_study(results), "propensity").chart,
    ),
    "weights": (
        "responders.histograms",
        lambda results: build_histogram_figure(load_study(results), "weight").chart,
    ),
    "survival": ("responders.survival_curves", _draw_survival),
    "cumulative_incidence": ("responders.cumulative_incidence", _draw_incidence),
    "estimates": ("responders.estimates", _draw_estimates),
    "baseline_risk": ("responders.risk_quarters", _draw_baseline_risk),
    "percentiles": ("responders.percentile_effects", _draw_percentiles),
    "calibration": ("responders.calibration", _draw_calibration),
    "timeline": ("responders.patient_timeline", _draw_timeline),
    "prisma": ("trials.prisma", lambda results: build_prisma_figure(results).chart),
    "model_confidence": ("trials.model_calibration", _draw_model_confidence),
    "model_calibration": ("trials.model_calibration", _draw_model_calibration),
}


def list_charts(results: Snapshot) -> list[str]:
    return [name for name, (table, _) in _CHARTS.items() if results.count_rows(table)]


def build_chart(results: Snapshot, name: str, /, **options: Any) -> Chart:
    if name not in (names := list_charts(results)):
        raise InputError(f"The results have no chart '{name}'. {suggest_name(name, names)}")
    draw = _CHARTS[name][1]
    parameters = list(inspect.signature(draw).parameters)[1:]
    if unknown := sorted(options.keys() - set(parameters)):
        hint = suggest_name(unknown[0], parameters) if parameters else "It takes none."
        raise InputError(f"The chart '{name}' has no option '{unknown[0]}'. {hint}")
    chart = draw(results, **options).configure(**CONFIG)
    return chart if isinstance(chart.width, int | float) else chart.properties(width=_DEFAULT_WIDTH)
