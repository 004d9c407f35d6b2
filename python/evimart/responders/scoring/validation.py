"""Testing each score. Every choice in it was made on the training rows or on another database."""

from collections import Counter
from dataclasses import asdict, replace

import pyarrow as pa
import pyarrow.compute as pc

from evimart.responders.fitted import FittedStudy
from evimart.responders.patients.covariates import decode_column
from evimart.responders.patients.definitions import ColumnDefinition
from evimart.responders.patients.prepared import Patients
from evimart.responders.portable.fitted_score import FittedScore, Method
from evimart.responders.portable.score_file import ScoreFile
from evimart.responders.scoring.modification import fit_modification
from evimart.responders.scoring.scores import StudyScores
from evimart.responders.scoring.support import ABSENT_COLUMNS, list_absent_combinations
from evimart.responders.scoring.targeting import Benefits
from evimart.responders.scoring.verdict import Verdict, get_scale_label
from evimart.responders.tables.rows import (
    BOOLEAN,
    DOUBLE,
    INTEGER,
    TEXT,
    Row,
    build_from_rows,
    describe_interval,
    list_interval_columns,
)
from evimart.responders.terms import MIN_TERM_PATIENTS
from evimart.responders.threads import limit_native_threads
from evimart.stats.estimates import Estimate
from evimart.stats.pseudo_outcomes import MIN_OBSERVED_COUNT

_COLUMNS = {
    **dict.fromkeys(("method", "validation", "scale_label", "verdict", "score_file"), TEXT),
    **dict.fromkeys(("p_value", "split_p_value", "weighted_p_value", "relative_p_value"), DOUBLE),
    **dict.fromkeys(("stability", "agreement", "share_treated"), DOUBLE),
    "repeats": INTEGER,
    "is_validated": BOOLEAN,
    "are_groups_balanced": BOOLEAN,
    "absent_combinations": pa.list_(pa.struct(ABSENT_COLUMNS)),
    "central_score": DOUBLE,
    **list_interval_columns("central_benefit"),
    **list_interval_columns("slope"),
    **list_interval_columns("targeting_area"),
    **list_interval_columns("gain_over_treating_all"),
    **list_interval_columns("gain_over_treating_none"),
}


@limit_native_threads()
def build_validation_table(
    fitted: FittedStudy | None, scores: StudyScores | None, gates: pa.Table, groups: pa.Table
) -> pa.Table:
    """Test each score. The first row also holds the absent combinations, and score.json.

    Args:
        fitted: The study, or None if its cohort was too small.
        scores: The scores to test.
        gates: The table `int_study__gates`.
        groups: The table `int_study__score_groups`.
    """
    if not (fitted and scores):
        return build_from_rows(_COLUMNS, [])
    unbalanced = groups.filter(~pc.field("is_balanced")).to_pylist()
    unbalanced.sort(key=lambda g: (g["side"] == "bottom", g["side"] == "all", -g["cutoff"]))
    rows: list[Row] = []
    for fit in scores.file.scores:
        slope, row = Estimate(), {}
        if fit.is_constant:
            row = {"weighted_p_value": 1.0, "split_p_value": 1.0}
        elif "test" in fitted.populations:
            slope, row = _test_score(fitted, scores, fit)
        verdict = Verdict(
            fit,
            get_scale_label(fit, fitted.study.is_numeric),
            slope,
            scores.cross_fits.get(fit.method),
            fitted.patients.is_external,
            all(gates["is_passed"].to_pylist()),
            [g["score_group"].lower() for g in unbalanced if g["method"] == fit.method],
        )
        row |= asdict(verdict.cross_fit) if verdict.cross_fit else {}
        rows.append(row | _describe_verdict(verdict))
    file, patients = scores.file, fitted.patients
    validated = [fit for fit, row in zip(file.scores, rows, strict=True) if row["is_validated"]]
    names = {column.name for column in file.list_columns(*validated)}
    columns = {c.source.name: c.definition.column for c in patients.covariates}
    rows[0]["absent_combinations"] = list_absent_combinations(
        patients.covariates, [column for name, column in columns.items() if name in names]
    )
    if not patients.is_external:
        verdicts = {row["method"]: row["is_validated"] for row in rows}
        file = _prepare_for_sharing(file, patients, verdicts)
    rows[0]["score_file"] = file.model_dump_json(indent=1)
    return build_from_rows(_COLUMNS, rows)


def _describe_verdict(verdict: Verdict) -> Row:
    internal = "cross_fitting" if verdict.cross_fit else "single_split"
    return {
        "method": verdict.fit.method,
        "validation": "external" if verdict.is_external else internal,
        "scale_label": verdict.scale_label,
        "p_value": verdict.p_value,
        "is_validated": verdict.is_validated,
        "are_groups_balanced": not verdict.unbalanced_groups,
        "verdict": verdict.write_sentence(),
    }


def _test_score(fitted: FittedStudy, scores: StudyScores, fit: FittedScore) -> tuple[Estimate, Row]:
    """Return the slope of benefit on the score in the test rows, and the score's statistics."""
    direction, test = fitted.study.direction, fitted.populations["test"]
    values = scores.predict(fit, test.rows)

    def orient(effect: Estimate) -> Estimate:
        return Estimate(direction * effect.value, effect.std_error)

    line = fit_modification(fitted.get_pseudo_outcomes("test"), values, fit.measure)
    weighted_line = fit_modification(test.weighted, values, fit.measure)
    slope, is_selected = orient(line.slope) if line else Estimate(), values >= fit.cutoff
    row = describe_interval("slope", slope) | {
        "split_p_value": slope.p_value,
        "weighted_p_value": weighted_line and weighted_line.slope.p_value,
        "share_treated": is_selected.mean(),
    }
    if line:
        row["central_score"] = line.center
        row |= describe_interval("central_benefit", orient(line.central_effect))
    if test.weighted.observed.sum(axis=1).min() >= MIN_OBSERVED_COUNT:
        gains = Benefits.from_outcomes(test.doubly_robust, direction)
        row |= describe_interval("targeting_area", gains.estimate_targeting_area(values))
        row |= describe_interval("gain_over_treating_all", gains.estimate_mean(is_selected - 1.0))
        row |= describe_interval("gain_over_treating_none", gains.estimate_mean(is_selected * 1.0))
    return slope, row


def _prepare_for_sharing(
    file: ScoreFile, patients: Patients, verdicts: dict[Method, bool]
) -> ScoreFile:
    """Record the verdicts, and remove the levels that so few patients have as to identify them."""
    columns = {
        column: _remove_rare_levels(column, patients) for column in file.list_columns(*file.scores)
    }
    covariates = tuple(replace(c, column=columns[c.column]) for c in file.covariates)
    scores = tuple(replace(fit, is_validated=verdicts[fit.method]) for fit in file.scores)
    return file.model_copy(update={"covariates": covariates, "scores": scores})


def _remove_rare_levels(column: ColumnDefinition, patients: Patients) -> ColumnDefinition:
    if not column.levels:
        return column
    values = decode_column(patients.covariates, column.name).cast(pa.string())
    counts = Counter(values.to_pylist())
    return replace(column, levels=tuple(v for v in column.levels if counts[v] >= MIN_TERM_PATIENTS))
