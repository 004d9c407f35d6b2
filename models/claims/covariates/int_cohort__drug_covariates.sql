-- Use of the study drugs, from the fills as they stood on day -1: a later refill or reversal
-- changes nothing here. Possession is the share of baseline days with supply in hand.
-- Days count from the start of baseline.
with earlier as (
    select
        cohort.member_index,
        fills.drug_key,
        fills.fill_day - cohort.index_day + rules.baseline_days as fill_day,
        fills.days_supply,
        0 as gap_days
    from {{ ref('int_claims__fills') }} as fills
    inner join {{ ref('int_cohort__index_dates') }} as cohort
        on fills.patient_key = cohort.patient_key
    cross join {{ ref('int_claims__rules') }} as rules
    where
        fills.fill_day - cohort.index_day < 0
        and coalesce(fills.reversed_day >= cohort.index_day, true)
        and {{ has_family("'study_drugs'") }}
),

supplied as ({{ build_drug_eras('earlier', 'member_index', since='0') }}),  -- noqa: PRS

baseline_eras as (
    select
        supplied.member_index,
        supplied.drug_key,
        drugs.arm,
        greatest(supplied.start_day, 0) as start_day,
        least(supplied.end_day, rules.baseline_days - 1) as end_day,
        supplied.start_day >= 0
        and coalesce(supplied.start_day - supplied.previous_end_day - 1 > rules.gap_days, true)
            as starts_era
    from supplied
    inner join {{ source('evimart', 'drugs') }} as drugs on supplied.drug_key = drugs.drug_key
    cross join {{ ref('int_claims__rules') }} as rules
    where supplied.end_day >= 0
),

by_drug as (
    select
        member_index,
        drug_key,
        cast(sum(end_day - start_day + 1) as int) as days
    from baseline_eras
    group by member_index, drug_key
),

possession as (
    select
        by_drug.member_index,
        drugs.subject,
        by_drug.days
    from by_drug
    inner join {{ source('evimart', 'drugs') }} as drugs on by_drug.drug_key = drugs.drug_key
    union all
    select
        member_index,
        arm || '_class' as subject,
        days
    from ({{ count_covered_days('baseline_eras', 'member_index, arm') }}) as by_arm
    union all
    select
        member_index,
        'any_study_drug' as subject,
        days
    from ({{ count_covered_days('baseline_eras', 'member_index') }}) as overall
)

select
    member_index,
    'used_' || subject as variable,
    1e0 as value
from possession
union all
select
    possession.member_index,
    'possession_' || possession.subject as variable,
    possession.days / cast(rules.baseline_days as double) as value
from possession
cross join {{ ref('int_claims__rules') }} as rules
union all
select
    member_index,
    'study_drug_count' as variable,
    cast(count(*) as double) as value
from by_drug
group by member_index
union all
select
    member_index,
    'treatment_changes' as variable,
    cast(count(distinct start_day) as double) as value
from baseline_eras
where starts_era
group by member_index
