{{ config(tags='handoff') }}

-- The patients left after each rule. A patient stays for as long as any of their candidates does.
{% set steps = source('evimart', 'steps') %}
with failures as (
    select
        patients.patient_key,
        case
            when patients.failed_rule is not null then patients.failed_rule
            when users.patient_key is null then 'study_drug'
            when users.failed_rule is not null then users.failed_rule
            when results.patient_key is null then 'new_drug'
            else results.failed_rule
        end as failed_rule
    from {{ ref('int_cohort__patients') }} as patients
    left join {{ ref('int_cohort__drug_users') }} as users
        on patients.patient_key = users.patient_key
    left join
        {{ ref('int_cohort__criteria_results') }} as results
        on patients.patient_key = results.patient_key
),

-- Null for a patient who is never lost.
last_failures as (
    select case when count(steps.step) = count(*) then max(steps.step) end as failed_step
    from failures
    left join {{ steps }} as steps on failures.failed_rule = steps.name
    group by failures.patient_key
),

losses as (
    select
        failed_step,
        count(*) as patients
    from last_failures
    group by failed_step
),

remaining as (
    select
        steps.step,
        steps.name,
        steps.description,
        steps.is_look_ahead,
        cast(coalesce(sum(losses.patients), 0) as bigint) as patients
    from {{ steps }} as steps
    left join losses on losses.failed_step is null or steps.step < losses.failed_step
    group by steps.step, steps.name, steps.description, steps.is_look_ahead
),

checked as (
    {{ raise_errors([
        ref('int_cohort__revision_errors'), ref('int_cohort__censoring_errors'),
        ref('int_cohort__feed_errors'), ref('int_cohort__death_errors')
    ]) }}
),

marked as (
    select
        remaining.*,
        case
            when remaining.name = 'stable_pharmacy' and not rules.has_pharmacy_id then 'pharmacy id'
            when rules.has_specialty then null
            when
                remaining.name = 'prescriber'
                or (remaining.name = 'specific_drug' and rules.needs_specialist)
                then 'prescriber specialty'
        end as missing_column
    from remaining
    cross join {{ ref('int_claims__rules') }} as rules
    cross join checked
    where checked.is_valid
)

select
    step,
    description || case
        when missing_column is not null then ' (not applied: no ' || missing_column || ')'
        when is_look_ahead then ' (uses data after day 0)'
        else ''
    end as rule,
    patients,
    missing_column is null as is_applied,
    is_look_ahead and missing_column is null as is_look_ahead
from marked
