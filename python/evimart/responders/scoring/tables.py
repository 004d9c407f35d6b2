"""Fitted scores as tables, and back."""

from dataclasses import asdict
from itertools import count

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation
from pydantic import TypeAdapter

from evimart.responders.benefit.model import BenefitScore
from evimart.responders.fitted import FittedStudy
from evimart.responders.portable.fitted_score import (
    BENEFIT_OUTPUTS,
    METHOD_LABELS,
    FittedScore,
    Method,
)
from evimart.responders.portable.score_file import ScoreFile
from evimart.responders.scoring.scores import CrossFitResult, StudyScores
from evimart.responders.tables.rows import (
    BOOLEAN,
    DOUBLE,
    INTEGER,
    TEXT,
    Row,
    build_from_columns,
    build_from_rows,
    concat_tables,
)
from evimart.responders.terms import Rule, Score

_MAX_GRID_STEPS = 12
_DEFINITION = TypeAdapter(tuple[ScoreFile, dict[Method, CrossFitResult]])

_TERM_COLUMNS = {
    "position": INTEGER,
    **dict.fromkeys(("component", "term", "label", "sql"), TEXT),
    **dict.fromkeys(("coefficient", "selection_share", "points_per"), DOUBLE),
    "points": INTEGER,
    "patients": pa.int64(),
    "variables": pa.list_(TEXT),
}
_FORMULA_COLUMNS = {
    "link": TEXT,
    "direction": INTEGER,
    **dict.fromkeys(("risk_intercept", "risk_slope", "effect_intercept"), DOUBLE),
    **dict.fromkeys(("effect_risk_slope", "effect_slope"), DOUBLE),
    **{f"{name}_sql": TEXT for name in BENEFIT_OUTPUTS},
}
_GRID_COLUMNS = dict.fromkeys((*BENEFIT_OUTPUTS, "gain"), DOUBLE)
_SCORE_COLUMNS = {
    "method_position": INTEGER,
    **dict.fromkeys(("method", "method_label", "measure", "sql", "definition"), TEXT),
    "is_recommended": BOOLEAN,
    **dict.fromkeys(("intercept", "cutoff", "cutoff_points"), DOUBLE),
    "terms": pa.list_(pa.struct(_TERM_COLUMNS)),
    "formula": pa.struct(_FORMULA_COLUMNS),
    "grid": pa.list_(pa.struct(_GRID_COLUMNS)),
}
_PATIENT_COLUMNS = {
    "method": TEXT,
    "patient_index": INTEGER,
    **dict.fromkeys(("score", *BENEFIT_OUTPUTS), DOUBLE),
}


def build_scores_table(fitted: FittedStudy | None, scores: StudyScores | None) -> pa.Table:
    """Return one row per method. `read_scores` restores them all from the first's `definition`."""
    if not (fitted and scores):
        return build_from_rows(_SCORE_COLUMNS, [])
    file, rows = scores.file, []
    variables = [covariate.build_sql() for covariate in file.covariates]
    for position, fit in enumerate(file.scores, 1):
        sql = fit.build_sql(variables)
        row: Row = {
            "method_position": position,
            "method": fit.method,
            "method_label": METHOD_LABELS[fit.method],
            "measure": fit.measure,
            "is_recommended": fit.method == file.recommended_method,
            "intercept": fit.intercept,
            "cutoff": fit.cutoff,
            "cutoff_points": _convert_cutoff(fit, scores.x[fitted.patients.is_training]),
            "terms": _describe_terms(scores, fit, variables),
            "sql": sql["score"],
        }
        if isinstance(fit.model, BenefitScore):
            outputs = {f"{name}_sql": sql[name] for name in BENEFIT_OUTPUTS}
            row["formula"] = asdict(fit.model.formula) | outputs
            row["grid"] = _tabulate_gains(fit.model, scores.x)
        rows.append(row)
    rows[0]["definition"] = _DEFINITION.dump_json((file, scores.cross_fits)).decode()
    return build_from_rows(_SCORE_COLUMNS, rows)


def read_scores(relation: DuckDBPyRelation, fitted: FittedStudy | None) -> StudyScores | None:
    """Restore the scores in `int_study__scores`. Return None if the study fitted none."""
    if not fitted:
        return None
    [(definition,)] = relation.filter("definition is not null").select("definition").fetchall()
    file, cross_fits = _DEFINITION.validate_json(definition)
    return StudyScores.from_file(file, fitted.patients, cross_fits)


def build_patient_scores_table(scores: StudyScores | None) -> pa.Table:
    if not scores:
        return concat_tables(_PATIENT_COLUMNS, [])
    keys = {"patient_index": np.arange(len(scores.x))}
    tables = (
        build_from_columns(
            _PATIENT_COLUMNS, keys | {"method": fit.method} | fit.predict_outputs(scores.x)
        )
        for fit in scores.file.scores
    )
    return concat_tables(_PATIENT_COLUMNS, tables)


def _describe_terms(scores: StudyScores, fit: FittedScore, variables: list[str]) -> list[Row]:
    covariates, rows = scores.file.covariates, list[Row]()
    names, labels = [c.name for c in covariates], [c.label for c in covariates]
    for component, card, coefficients in fit.components:
        shares = fit.selection_shares if component == "effect" else None
        for index, term in enumerate(card.terms):
            is_flag = isinstance(term, Rule) or covariates[term.column].is_flag
            rows.append(
                {
                    "position": len(rows) + 1,
                    "component": component,
                    "term": term.format_label(names),
                    "label": term.format_label(labels),
                    "coefficient": coefficients[index],
                    "selection_share": shares[index] if shares else None,
                    "points": card.points[index],
                    "points_per": card.steps[index],
                    "patients": int(term.evaluate(scores.x).sum()) if is_flag else None,
                    "variables": list(
                        dict.fromkeys(covariates[j].column.name for j in term.columns)
                    ),
                    "sql": term.build_sql(variables),
                }
            )
    return rows


def _convert_cutoff(fit: FittedScore, x: np.ndarray) -> float | None:
    """Return the total of points from which the card best reproduces the rule `score >= cutoff`."""
    if not (isinstance(fit.model, Score) and np.isfinite(fit.cutoff)):
        return None
    totals, indices = np.unique(fit.card.score.predict(x).round(9), return_inverse=True)
    votes = np.bincount(indices, np.where(fit.predict(x) >= fit.cutoff, 1, -1))
    return float(totals[np.cumsum(votes[::-1])[::-1].argmax()])


def _tabulate_gains(model: BenefitScore, x: np.ndarray) -> list[Row]:
    """Return the predictions at the points of a grid that are the nearest to some patient."""
    nearest = [_round_to_axis(card.score.predict(x)) for card in (model.risk, model.effect)]
    cells = np.unique(nearest[0] + 1j * nearest[1])
    points = [cells.real, cells.imag]
    prediction = model.formula.predict(*points)
    values = np.array([*points, prediction.comparator, prediction.treated, prediction.gain])
    return [dict(zip(_GRID_COLUMNS, row, strict=True)) for row in values.T.tolist()]


def _round_to_axis(totals: np.ndarray) -> np.ndarray:
    """Unless there are few totals, round the central 98% to 1, 2 or 5 times a power of ten."""
    if len(np.unique(totals)) <= _MAX_GRID_STEPS:
        return totals
    low, high = np.quantile(totals, [0.01, 0.99])
    steps = (factor * 10.0**power for power in count() for factor in (1, 2, 5))
    step = next(step for step in steps if high - low <= step * _MAX_GRID_STEPS)
    return np.round(totals / step).clip(np.floor(low / step), np.ceil(high / step)) * step + 0.0
