"""A study's methods paragraph, from the settings that the run had."""

import json

from evimart.results.queries.scores import list_score_tests
from evimart.results.queries.study import StudyData, get_follow_up_strategy
from evimart.results.report.document import get_evimart_version
from evimart.results.rows import Row
from evimart.results.snapshot import Snapshot
from evimart.results.views.analysis import (
    Settings,
    describe_adjustment,
    describe_estimation,
    describe_follow_up,
)
from evimart.results.views.formatting import format_identifier, pluralize

_IMPUTATION = (
    "Missing values of a numeric or binary covariate were imputed with the median, with a "
    "missingness indicator; a missing category was a level of its own."
)


def build_methods_paragraphs(results: Snapshot, study: StudyData) -> list[str]:
    """Describe the design, the estimation and the scores, in a paragraph each."""
    summary, settings = study.summary, results.get_settings("responders")
    simulated = "simulated " * summary.is_simulated
    source = f"a cohort of {simulated}patients from a patient-level table"
    if summary.source == "claims":
        layout = {"omop": "OMOP", "tuva": "Tuva"}.get(str(settings["layout"]), "plain")
        source = f"an active-comparator, new-user cohort from {simulated}claims ({layout} layout)"
    sentences = [
        f"We compared {summary.treated_label} with {summary.comparator_label} in {source}, "
        "under the eligibility criteria in the attrition flow chart.",
        f"Success was defined as: {summary.outcome_label}.",
        describe_follow_up(summary, strategy := get_follow_up_strategy(results)),
    ]
    if skipped := json.loads(settings.get("skip_checks") or "[]"):
        names = ", ".join(format_identifier(check).lower() for check in skipped)
        sentences.append(f"These checks of the data were turned off: {names}.")
    paragraphs = [sentences]
    if summary.is_fitted:
        has_missing = any(row.missing for row in results.get_rows("responders.variables"))
        estimation = [_IMPUTATION * has_missing, describe_adjustment(summary, settings)]
        estimation.append(describe_estimation(summary, settings, strategy))
        paragraphs.append(estimation + _describe_further_analyses(study))
        if summary.covariates and (tests := list_score_tests(results)):
            paragraphs.append(_describe_scores(summary, tests[0], settings))
    version = get_evimart_version(results, "responders")
    paragraphs[-1].append(f"We used evimart {version}, with random seed {settings['seed']}.")
    return [" ".join(filter(None, paragraph)) for paragraph in paragraphs]


def _describe_further_analyses(study: StudyData) -> list[str]:
    sentences = []
    if any(row.subgroup != "all" for row in study.analyses):
        sentences.append(
            "In prespecified subgroups the adjustment was refitted, and heterogeneity was tested "
            "by Cochran's Q."
        )
    if analyses := [a for a in study.analyses if a.analysis != "primary" and a.subgroup == "all"]:
        names = ", ".join(f"'{format_identifier(row.analysis)}'" for row in analyses)
        sentences.append(f"Sensitivity analyses ({names}) are defined in the table of analyses.")
    if any(row.null_mean is not None for row in study.analyses):
        sentences.append(
            "Ratios are also reported after empirical calibration on negative control outcomes."
        )
    if len(study.analyses) > 1 or any(row.role == "secondary" for row in study.estimates):
        sentences.append("Confidence intervals were not adjusted for multiplicity.")
    return sentences


def _describe_scores(summary: Row, test: Row, settings: Settings) -> list[str]:
    criteria = "the study passed its diagnostics, and the arms were balanced within its groups"
    if test.get("validation") == "external":
        return [
            "A score that had been frozen in another study was validated in all of these patients. "
            f"It counted as validated if benefit rose with it (p < 0.05), {criteria}."
        ]
    split = f"by the column {settings['split']}"
    if not settings["split"]:
        split = f"at random, with {float(settings['test_share'] or 0):.0%} for testing"
    sentences = [
        f"Patients were split into a training set and a test set {split}.",
        f"Scores of up to {pluralize(summary.max_terms, 'term')} were fitted, of which the "
        f"{summary.recommended_label.lower()} was prespecified.",
    ]
    if test.method == "benefit":
        sentences.append(
            "It predicts the absolute gain from a baseline risk score and an effect-modifier score."
        )
    method = "the interaction of treatment and score in the test set (two-sided p < 0.05)"
    if test.get("validation") == "cross_fitting":
        repeats = pluralize(test.repeats, "repeat")
        method = f"a test combined over {repeats} of cross-fitting (one-sided p < 0.05)"
        criteria = f"it agreed with the cross-fitted predictions, {criteria}"
    sentences.append(
        f"A score counted as validated if benefit rose with it by {method}, {criteria}."
    )
    if summary.bootstraps:
        resamples = pluralize(summary.bootstraps, "bootstrap resample")
        sentences.append(f"The selection frequency of each term was measured on {resamples}.")
    return sentences
