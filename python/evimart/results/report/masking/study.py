"""Masking a whole study. The report is built from the result alone."""

from dataclasses import dataclass, field, replace

from evimart.results.queries.scores import (
    ScoreData,
    fetch_scored_patients,
    list_score_tests,
    list_terms,
    load_score,
)
from evimart.results.queries.study import StudyData, load_study
from evimart.results.report.masking.causes import count_events, mask_incidence, mask_risks
from evimart.results.report.masking.cohort import (
    ARMS,
    mask_attrition,
    mask_balance,
    mask_histogram,
    mask_summary,
)
from evimart.results.report.masking.counts import MIN_COUNT, has_small_count
from evimart.results.report.masking.estimates import (
    mask_estimates,
    mask_event_counts,
    mask_risk_quarters,
    mask_sizes,
)
from evimart.results.report.masking.names import (
    NameMasker,
    find_rare_covariates,
    select_common_terms,
)
from evimart.results.report.masking.outcomes import OutcomeMasker
from evimart.results.rows import Row
from evimart.results.snapshot import Snapshot
from evimart.results.views.estimates import is_rate_row

_NOT_FITTED = "The cohort is too small, so nothing was fitted."
_SMALL_ARM = "The results are withheld: one arm has too few patients."
_SMALL_CELL = (
    "The effects are withheld: in one arm, too few patients had, or did not have, the outcome."
)
_FEW_DEATHS = "Mortality is withheld: too few patients had one of the causes."
_SUMMARY_TEXT_COLUMNS = (
    *("name", "treated_label", "comparator_label", "outcome_label", "estimand_label"),
    *("verdict", "effect_verdict", "gates_verdict", "score_verdict"),
)


@dataclass(frozen=True)
class MaskedStudy:
    """`score` is the recommended one, and `terms` has those of every method in `tests`."""

    study: StudyData
    names: NameMasker
    score: ScoreData | None = None
    tests: list[Row] = field(default_factory=list)
    terms: dict[str, list[Row]] = field(default_factory=dict)
    has_omitted_estimates: bool = False


def mask_study(results: Snapshot) -> MaskedStudy:
    source = load_study(results)
    names = NameMasker(_list_rare_names(source))
    summary = mask_summary(source.summary)
    summary = summary.replace(**{c: names.redact(summary.get(c)) for c in _SUMMARY_TEXT_COLUMNS})
    attrition = [row.replace(rule=names.redact(row.rule)) for row in source.attrition]
    study = StudyData(summary, mask_attrition(attrition), is_masked=True)
    if not summary.is_fitted or summary.treated_patients is None:
        # The published reason for not fitting quotes counts.
        verdict = _SMALL_ARM if summary.is_fitted else _NOT_FITTED
        return MaskedStudy(replace(study, summary=summary.replace(verdict=verdict)), names)

    outcomes = OutcomeMasker(source.summary, fetch_scored_patients(results))
    study = replace(
        study,
        balance=mask_balance(source.summary, source.balance),
        histograms=mask_histogram(source.histograms),
        diagnostics=[
            _mask_diagnostic(diagnostic, source.summary, outcomes, names)
            for diagnostic in source.diagnostics
        ],
    )
    if not outcomes.can_show_effects():
        return MaskedStudy(replace(study, summary=summary.replace(verdict=_SMALL_CELL)), names)

    tests = list_score_tests(results)
    terms = {
        test.method: select_common_terms(
            list_terms(results, test.method), source.summary, source.balance, names
        )
        for test in tests
    }
    score = _mask_score(load_score(results), terms, outcomes) if tests else None
    effects = [
        effect.replace(note=names.redact(effect.note))
        for effect in source.effects
        if effect.estimator != "crude" or outcomes.can_show_crude()
    ]
    study = _add_estimates(replace(study, effects=effects), source, outcomes, names)
    if summary.time_label and outcomes.can_show_hazards():
        curves = outcomes.mask_cohort_curves(source.curves, bool(score and len(score.curves)))
        study = replace(study, hazard_ratios=source.hazard_ratios, curves=curves)
        if len(study.risks) == len(source.risks):
            study = replace(study, incidence=mask_incidence(summary, source.incidence, curves))
    has_omitted = len(study.estimates) < len(source.estimates)
    return MaskedStudy(study, names, score, tests, terms, has_omitted)


def _add_estimates(
    study: StudyData, source: StudyData, outcomes: OutcomeMasker, names: NameMasker
) -> StudyData:
    """Add to the masked `study` what may be shown of the further estimates of `source`."""
    summary = study.summary
    risks = mask_risks(summary, source.risks, source.incidence)
    if len(risks) < len(source.risks) and summary.get("has_deaths"):
        death_verdict = names.redact(summary.death_verdict)
        summary = summary.replace(verdict=summary.verdict.replace(death_verdict, _FEW_DEATHS))
    estimates, analyses = mask_estimates(source.estimates, source.analyses, names)
    known_counts = [outcomes.count_failures()]
    known_counts += map(list, count_events(source.incidence, summary.horizon).values())
    return replace(
        study,
        summary=summary,
        risks=mask_event_counts(mask_sizes(summary, risks), known_counts),
        estimates=[
            mask_event_counts([row], known_counts)[0] if is_rate_row(row) else row
            for row in estimates
        ],
        analyses=[mask_sizes(summary, [row])[0] for row in analyses],
        risk_quarters=mask_risk_quarters(summary, source.risk_quarters),
        influential_covariates=[
            row.replace(label=names.redact(row.label)) for row in source.influential_covariates
        ],
    )


def _list_rare_names(study: StudyData) -> list[str]:
    summary = study.summary
    names = [
        summary.get(f"{arm}_label") for arm in ARMS if summary.get(f"{arm}_patients", 0) < MIN_COUNT
    ]
    if len(study.balance):
        rare = find_rare_covariates(summary, study.balance)
        names += [*rare.label, *rare.covariate]
    return names


def _mask_diagnostic(
    diagnostic: Row, summary: Row, outcomes: OutcomeMasker, names: NameMasker
) -> Row:
    if diagnostic.gate == "balance":  # the published sentence names the least balanced covariate
        quantifier = "Every covariate is" if diagnostic.is_passed else "Not every covariate is"
        text = f"{quantifier} within {diagnostic.threshold:g} standard deviations after weighting."
        return diagnostic.replace(explanation=text)
    if diagnostic.gate == "equipoise":
        shares = diagnostic.value, 1 - diagnostic.value
        is_revealing = has_small_count([round(share * summary.patients) for share in shares])
    elif diagnostic.gate == "effective_size":
        is_revealing = has_small_count(round(diagnostic.value))
    else:
        is_revealing = not outcomes.can_show_effects()
    text = "The figure is masked." if is_revealing else names.redact(diagnostic.explanation)
    return diagnostic.replace(explanation=text)


def _mask_score(score: ScoreData, terms: dict[str, list[Row]], masker: OutcomeMasker) -> ScoreData:
    named_terms = terms[score.test.method]
    if not score.terms:
        return ScoreData(score.test, [])
    selected = masker.select_groups(sorted(score.groups, key=lambda group: group.percent))
    groups = [group for group in score.groups if group in selected]
    is_complete = len(named_terms) == len(score.terms)
    masked = ScoreData(
        score.test,
        named_terms,
        groups,
        masker.mask_percentiles(score.percentiles),
        lookup_cells=score.lookup_cells if is_complete and score.test.is_validated else [],
        masked_term_count=len(score.terms) - len(named_terms),
    )
    ends = [group for group in groups if group.side != "all"]
    if ends and len(score.curves) and masker.can_show_hazards():
        return replace(masked, curves=masker.mask_group_curves(score.curves, ends))
    return masked
