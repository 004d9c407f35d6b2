{{ config(materialized='view', tags='handoff') }}

-- Each cohort patient's study drugs, from the start of baseline to the end of follow-up.
with cohort as (
    select
        cohort.*,
        outcomes.days_to_event,
        outcomes.end_reason,
        rules.baseline_days,
        coalesce(rules.horizon, outcomes.days_to_event) as last_day
    from {{ ref('int_cohort__index_dates') }} as cohort
    inner join {{ ref('int_cohort__primary_outcomes') }} as outcomes
        on cohort.member_index = outcomes.member_index
    cross join {{ ref('int_claims__rules') }} as rules
),

events as (
    select
        patient_key,
        'fill' as kind,
        drug_key,
        fill_day as start_day,
        fill_day + days_supply - 1 as end_day
    from {{ ref('int_claims__fills') }}
    where reversed_day is null
    union all
    select
        patient_key,
        'era' as kind,
        drug_key,
        start_day,
        end_day
    from {{ ref('int_claims__eras') }}
    union all
    select
        patient_key,
        'index' as kind,
        drug_key,
        index_day as start_day,
        index_day as end_day
    from cohort
    union all
    select
        patient_key,
        case end_reason when 'event' then 'outcome' when 'death' then 'death' else 'censored' end
            as kind,
        null as drug_key,
        index_day + days_to_event as start_day,
        index_day + days_to_event as end_day
    from cohort
)

select
    cohort.member_index,
    events.kind,
    drugs.drug,
    drugs.arm,
    case
        when events.drug_key is null then
            case cohort.end_reason
                when 'event' then coalesce(causes.cause, 'died')
                when 'death' then 'died'
                when 'horizon' then 'reached the horizon'
                when 'coverage_end' then 'coverage ended'
                when 'data_end' then 'the data ended'
                when 'discontinuation' then 'treatment stopped'
                when 'switch' then 'switched to the other arm'
            end
    end as detail,
    cast(events.start_day - cohort.index_day as int) as start_day,
    cast(events.end_day - cohort.index_day as int) as end_day
from events
inner join cohort on events.patient_key = cohort.patient_key
left join {{ ref('int_cohort__outcome_causes') }} as causes
    on cohort.member_index = causes.member_index
left join {{ source('evimart', 'drugs') }} as drugs on events.drug_key = drugs.drug_key
where
    events.end_day - cohort.index_day >= -cohort.baseline_days
    and events.start_day - cohort.index_day <= cohort.last_day
