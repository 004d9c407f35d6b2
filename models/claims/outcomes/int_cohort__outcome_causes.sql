{{ config(materialized='ephemeral') }}

with failed as (
    select
        cohort.member_index,
        cohort.patient_key,
        cohort.index_day,
        cohort.index_day + outcomes.days_to_event as event_day,
        definitions.outcome_key,
        definitions.includes_regimen_change and cohort.change_day = outcomes.days_to_event
            as is_regimen_change
    from {{ ref('int_cohort__index_dates') }} as cohort
    inner join {{ ref('int_cohort__primary_outcomes') }} as outcomes
        on cohort.member_index = outcomes.member_index
    cross join {{ source('evimart', 'outcomes') }} as definitions
    where outcomes.end_reason = 'event' and definitions.role = 'primary'
),

causes as (
    select
        failed.member_index,
        'regimen changed: ' || drugs.drug
        || case when eras.start_day = failed.event_day then ' started' else ' stopped' end as cause
    from failed
    inner join {{ ref('int_claims__eras') }} as eras on failed.patient_key = eras.patient_key
    inner join {{ source('evimart', 'drugs') }} as drugs on eras.drug_key = drugs.drug_key
    where
        failed.is_regimen_change
        and (
            eras.start_day = failed.event_day
            or (
                eras.end_day + 1 = failed.event_day
                and eras.start_day <= failed.index_day and eras.last_fill_day >= failed.index_day
            )
        )

    union all

    select
        failed.member_index,
        concat_ws(
            ': ', case when events.is_admission then 'admission' else 'claim' end, events.code_name
        ) as cause
    from failed
    inner join {{ source('evimart', 'lists') }} as lists on failed.outcome_key = lists.outcome_key
    inner join {{ ref('int_cohort__events') }} as events
        on
            failed.patient_key = events.patient_key
            and lists.list_key = events.list_key
            and failed.event_day = events.event_day
    where lists.role = 'outcome'
)

select
    member_index,
    {{ join_distinct_text('cause', '; ') }} as cause
from causes
group by member_index
