{{ config(materialized='ephemeral') }}

-- Treatment is the supply of any drug of the member's arm, with early refills carried forward. It
-- ends grace_days after the supply that no fill follows in time, or on the day of a fill of the
-- other arm. That day is at risk, since an event can be the reason for the switch.
{% set drugs = source('evimart', 'drugs') %}
with follow_ups as (
    select * from {{ source('evimart', 'follow_ups') }}
    where is_on_treatment
),

later_fills as (
    select
        cohort.member_index,
        fills.drug_key,
        fills.fill_day - cohort.index_day as fill_day,
        fills.days_supply,
        0 as gap_days,
        drugs.arm = index_drugs.arm as is_own_arm
    from {{ ref('int_claims__fills') }} as fills
    inner join {{ ref('int_cohort__index_dates') }} as cohort
        on fills.patient_key = cohort.patient_key
    inner join {{ drugs }} as drugs on fills.drug_key = drugs.drug_key
    inner join {{ drugs }} as index_drugs on cohort.drug_key = index_drugs.drug_key
    where
        fills.reversed_day is null
        and fills.fill_day >= cohort.index_day
        and drugs.arm <> 'other'
        and exists (select 1 from follow_ups)
),

own_fills as (
    select * from later_fills
    where is_own_arm
),

supply as ({{ build_drug_eras('own_fills', 'member_index') }}),  -- noqa: PRS

spans as (
    select
        member_index,
        start_day,
        end_day,
        {{ get_previous_end_day('member_index') }} as covered_day
    from supply
),

discontinuations as (
    select
        follow_ups.follow_up,
        follow_ups.censor_at_switch,
        spans.member_index,
        follow_ups.grace_days + coalesce(
            min(spans.covered_day) filter (
                where spans.start_day - spans.covered_day - 1 > follow_ups.grace_days
            ),
            max(spans.end_day)
        ) as end_day
    from spans
    cross join follow_ups
    group by
        follow_ups.follow_up, follow_ups.censor_at_switch, follow_ups.grace_days, spans.member_index
),

switches as (
    select
        member_index,
        min(fill_day) as switch_day
    from later_fills
    where not is_own_arm
    group by member_index
)

{% set is_switch = 'ends.censor_at_switch and switches.switch_day <= ends.end_day' %}
select
    ends.follow_up,
    ends.member_index,
    case when {{ is_switch }} then switches.switch_day else ends.end_day end as end_day,
    case when {{ is_switch }} then 'switch' else 'discontinuation' end as end_reason
from discontinuations as ends
left join switches on ends.member_index = switches.member_index
