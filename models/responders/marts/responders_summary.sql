with counts as (
    select
        count(*) as patients,
        count(*) filter (treated = 1) as treated_patients,
        count(*) filter (treated = 0) as comparator_patients,
        count(*) filter (split = 'train') as train_patients,
        count(*) filter (split = 'test') as test_patients,
        count(*) filter (is_missing) as missing_outcomes,
        count(*) filter (is_censored) as censored_patients
    from {{ ref('int_study__patients') }}
),

screen as (
    select cast(count(*) as integer) as screened_covariates
    from {{ ref('int_study__balance') }}
    where passes_screen
)

select
    study.name,
    study.source,
    study.is_simulated,
    study.treated_label,
    study.comparator_label,
    study.outcome_label,
    study.outcome_kind,
    study.direction,
    study.time_label,
    study.horizon,
    study.horizon_label,
    study.time_unit,
    study.event_label,
    study.has_deaths,
    study.death_strategy,
    study.measure,
    study.measure_label,
    cast(study.measure <> 'difference' as double) as no_effect,
    study.estimand,
    study.estimand_label,
    study.adjustment,
    study.covariates > 0 as is_adjusted,
    study.treatment_probability,
    headline.estimator,
    study.trim,
    study.max_terms,
    study.bootstraps,
    counts.patients,
    counts.treated_patients,
    counts.comparator_patients,
    counts.train_patients,
    counts.test_patients,
    counts.missing_outcomes,
    counts.censored_patients,
    study.covariates,
    screen.screened_covariates,
    study.why_not_fitted is null as is_fitted,
    study.why_not_fitted,
    verdicts.passes_gates,
    study.recommended_method,
    study.recommended_label,
    coalesce(validation.is_validated, false) as is_validated,
    headline.verdict as effect_verdict,
    verdicts.gates_verdict,
    nullif(verdicts.death_verdict, '') as death_verdict,
    validation.verdict as score_verdict,
    verdicts.influence_verdict,
    coalesce(
        'Nothing was fitted. ' || study.why_not_fitted,
        concat_ws(
            ' ',
            headline.verdict,
            nullif(verdicts.death_verdict, ''),
            verdicts.gates_verdict,
            validation.verdict
        )
    ) as verdict
from {{ ref('int_study__description') }} as study
cross join counts
cross join {{ ref('int_study__verdicts') }} as verdicts
left join screen on study.why_not_fitted is null
left join {{ ref('int_study__effects') }} as headline on headline.is_headline
left join {{ ref('int_study__validation') }} as validation
    on study.recommended_method = validation.method
