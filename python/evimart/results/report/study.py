"""A study's report, in the order of a manuscript's supplement."""

from evimart.results.report.document import Document, build_provenance_blocks
from evimart.results.report.masking.study import MaskedStudy, mask_study
from evimart.results.report.methods import build_methods_paragraphs
from evimart.results.snapshot import Snapshot
from evimart.results.views import benefit, estimates, protocol, risks, scores
from evimart.results.views import study as study_views
from evimart.results.views.blocks import Block, Heading, Text
from evimart.results.views.cohort import build_attrition_figure, describe_look_ahead
from evimart.results.views.curves import build_survival_blocks
from evimart.results.views.formatting import SIMULATED_NOTICES
from evimart.results.views.table_one import build_masked_table

_MASKING_NOTE = (
    "This file holds no patient rows. Counts from 1 to 10 are masked, as is any figure from which "
    "one could be derived. An estimate, group, point or name that rests on such a count is "
    "omitted, and a count marked ≈ is rounded to ten."
)
_OMITTED_ESTIMATES_NOTE = (
    "Some planned estimates are omitted because they rest on small counts. The dashboard has all."
)
_TABLE_ONE_NOTE = (
    "Patients (share), or mean ± standard deviation. SMD is the standardised mean difference. "
    "Figures marked ≈ come from counts rounded to ten. Covariates that few patients in an arm "
    "have, or lack, are omitted here and in the balance plot."
)


def build_study_report(results: Snapshot) -> Document:
    masked = mask_study(results)
    study, summary = masked.study, masked.study.summary
    comparison = f"{summary.treated_label} against {summary.comparator_label}"
    lead = summary.effect_verdict if study.effects else summary.verdict
    blocks: list[Block] = [
        Text(f"{comparison}. Success: {summary.outcome_label}."),
        Text(SIMULATED_NOTICES["responders"] if summary.is_simulated else "", "warn"),
        Text(lead, "lead"),
        Text(summary.verdict.removeprefix(lead).strip(), "body"),
        Text(describe_look_ahead(study.attrition), "warn"),
        Text(study_views.describe_influence(study), "warn"),
    ]
    if study.effects:
        blocks.append(study_views.build_verdict_cards(study))
    if masked.score and summary.is_validated:
        blocks += scores.build_who_benefits_blocks(summary, masked.score)
    blocks += protocol.build_protocol_blocks(results, study, masked.names.redact)
    blocks += [Heading("Attrition"), build_attrition_figure(study.attrition)]
    if len(study.balance):
        table = build_masked_table(summary, study.balance)
        blocks += [Heading("Baseline characteristics"), Text(_TABLE_ONE_NOTE), table]
    if study.effects:
        blocks += risks.build_risk_blocks(study) + risks.build_time_to_event_blocks(study)
        blocks += study_views.build_effect_blocks(study)
    blocks += _build_estimate_blocks(masked)
    blocks += _build_diagnostics_blocks(masked)
    blocks += _build_score_blocks(masked)
    blocks += protocol.build_code_list_blocks(results, masked.names.redact)
    paragraphs = map(masked.names.redact, build_methods_paragraphs(results, study))
    blocks += [
        Heading("Methods"),
        *(Text(text, "body") for text in paragraphs),
        Text(_MASKING_NOTE),
    ]
    return Document(summary.name, blocks + build_provenance_blocks(results, "responders"))


def _build_estimate_blocks(masked: MaskedStudy) -> list[Block]:
    summary, rows, analyses = masked.study.summary, masked.study.estimates, masked.study.analyses
    blocks = estimates.build_rate_blocks(summary, rows)
    # Each outcome is shown once, by the first of these measures that it has.
    remaining = rows
    for measure in estimates.list_measures(rows):
        blocks += estimates.build_outcome_blocks(summary, remaining, measure, has_counts=False)
        shown = {row.outcome for row in remaining if row.measure == measure}
        remaining = [row for row in remaining if row.outcome not in shown]
    if masked.has_omitted_estimates:
        blocks.append(Text(_OMITTED_ESTIMATES_NOTE, "warn"))
    blocks += estimates.build_analysis_blocks(analyses)
    return blocks + estimates.build_control_blocks(summary, rows, analyses, has_counts=False)


def _build_diagnostics_blocks(masked: MaskedStudy) -> list[Block]:
    study = masked.study
    if not study.diagnostics:
        return []
    blocks = [Heading("Diagnostics"), *study_views.build_diagnostic_results(study)]
    if not study.summary.covariates:
        return [*blocks, Text(study_views.NO_COVARIATES, "warn")]
    if not study.summary.get("treatment_probability"):
        blocks.append(study_views.build_histogram_figure(study, "propensity"))
    return blocks + ([study_views.build_balance_figure(study)] if len(study.balance) else [])


def _build_score_blocks(masked: MaskedStudy) -> list[Block]:
    summary, score = masked.study.summary, masked.score
    if not score or not summary.covariates:
        return []
    quarters = benefit.build_risk_quarter_blocks(summary, masked.study.risk_quarters)
    return [
        *([Heading("Benefit by baseline risk"), *quarters] if quarters else []),
        Heading(summary.recommended_label),
        Text(summary.score_verdict, "body"),
        Text(scores.describe_validation(summary, score.test) if score.test.terms else ""),
        *scores.build_terms_blocks(score),
        *benefit.build_lookup_blocks(summary, score.lookup_cells),
        scores.build_percentile_figures(summary, score),
        scores.build_groups_table(summary, score.groups),
        *build_survival_blocks(summary, score.curves, is_masked=True),
        Heading("Scoring methods compared"),
        *scores.build_comparison_blocks(masked.tests, masked.terms),
    ]
