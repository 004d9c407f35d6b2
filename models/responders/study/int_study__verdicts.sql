{{ config(materialized='ephemeral') }}

with gates as (
    select
        bool_and(is_passed) as passes_gates,
        string_agg(lower(label), ' and ' order by position) filter (not is_passed) as failed,
        regexp_replace(string_agg(lower(label), ', ' order by position), ', ([^,]*)$', ' and \1')
            as checked
    from {{ ref('int_study__gates') }}
),

influence as (
    select
        'The estimate rests on ' || string_agg(label, ', ' order by label)
        || ': without any one, it leaves its confidence interval. Check that each was measured '
        || 'before treatment began.' as verdict
    from {{ ref('responders_covariate_influence') }}
    where is_influential and may_follow_treatment
)

select
    gates.passes_gates,
    influence.verdict as influence_verdict,
    case
        when not gates.passes_gates
            then 'The study fails on ' || gates.failed || ', so its effects may mislead.'
        else 'The study passes its diagnostics of ' || gates.checked || '.'
    end
    || case
        when study.treatment_probability is not null
            then
                ' They take the randomisation as given, and can''t detect errors in the '
                || 'outcome or dropout for unrecorded reasons.'
        when study.covariates = 0
            then
                ' It has no covariates, so the effect is crude: it is causal only if '
                || 'treatment was randomised.'
        else
            ' They can''t rule out unmeasured confounding, errors in the outcome or '
            || 'dropout for unrecorded reasons.'
    end as gates_verdict,
    concat_ws(
        ' ',
        printf(
            'The risk of %s was %.1f%% against %.1f%%.',
            concat_ws(' ', lower(deaths.label), study.horizon_label),
            100 * deaths.treated_risk,
            100 * deaths.comparator_risk
        ),
        study.death_rule
    ) as death_verdict
from {{ ref('int_study__description') }} as study
cross join gates
cross join influence
left join {{ ref('int_study__risks') }} as deaths on deaths.cause = 'death'
