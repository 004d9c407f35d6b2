{{ config(materialized='ephemeral') }}

-- Without coverage, a patient is observed for about one more gap between claims than their last
-- claim shows. An event is itself a claim, so only event-free time is lost, and risks are inflated.
with candidates as (
    select
        candidates.patient_id,
        candidates.index_day,
        least(candidates.medical_days, rules.horizon) as observed_days,
        least(
            rules.horizon,
            rules.medical_end_day - candidates.index_day,
            patients.death_day - candidates.index_day
        ) as possible_days,
        patients.last_claim_day - patients.first_claim_day as span_days
    from {{ ref('int_cohort__candidates') }} as candidates
    inner join {{ ref('int_cohort__patients') }} as patients
        on candidates.patient_key = patients.patient_key
    cross join {{ ref('int_claims__rules') }} as rules
    where
        candidates.failed_rule is null
        and not rules.has_coverage
        and rules.observation_end = 'undecided'
        and rules.eligible_share = 0
),

claim_days as (
    select
        patient_id,
        count(distinct claim_day) as day_count
    from {{ ref('int_claims__claims') }}
    where patient_id in (select candidates.patient_id from candidates)
    group by patient_id
),

totals as (
    select
        count(*) filter (where candidates.observed_days < candidates.possible_days)
            as censored_count,
        sum(candidates.observed_days) as observed_days,
        sum(least(
            candidates.possible_days - candidates.observed_days,
            candidates.span_days / nullif(claim_days.day_count - 1, 0)
        )) as uncertain_days
    from candidates
    inner join claim_days on candidates.patient_id = claim_days.patient_id
)

select
    cast(null as string) as check_name,
    'The extract has no coverage, and its claims are too sparse to show when patients left: '
    || cast(cast(round(100 * uncertain_days / (uncertain_days + observed_days)) as int) as string)
    || '% of follow-up is uncertain. Add coverage, or set `observation_end: data_end` if patients '
    || 'stay until the data end. `observation_end: last_claim` censors each at their last claim, '
    || 'which overstates risks.' as message
from totals
where censored_count >= 20 and uncertain_days > 0.05 * (uncertain_days + observed_days)
