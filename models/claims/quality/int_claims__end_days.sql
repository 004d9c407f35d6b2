{{ config(materialized='ephemeral') }}

-- Claims end on the day of the last one. They end sooner, for one benefit or for all, where a
-- steady rate of patients' last claims stops: 20 more were expected in the gap that follows, and
-- at most 1 patient in 200 has a later claim, such as one with a mistyped year. A steady rate of
-- deaths that stops ends them too, as later deaths would pass for survival.
with days as (
    select * from ({{ count_patients_by_claim_day('max', 'last_day') }}) as claim_days
    union all
    select
        'death' as benefit,
        death_day as day,
        count(distinct patient_id) as patient_count
    from {{ ref('int_claims__patients') }}
    where death_day is not null
    group by death_day
),

rates as (
    select
        benefit,
        day,
        sum(patient_count) over recent / 90e0 as daily_rate,
        count(*) over recent as recent_day_count,
        sum(patient_count) over (partition by benefit order by day)
        / sum(patient_count) over (partition by benefit) as cumulative_share,
        coalesce(
            lead(day) over (partition by benefit order by day),
            max(case when benefit = 'any' then day end) over ()
        ) - day as gap_days
    from days
    window recent as (
        partition by benefit order by day range between 89 preceding and current row
    )
),

ends as (
    select
        benefit,
        day
    from rates
    where
        (benefit = 'any' and cumulative_share = 1)
        or (
            recent_day_count >= 10
            and cumulative_share >= 0.995e0
            and gap_days > case when cumulative_share = 1 then 30 else 90 end
            and daily_rate * least(gap_days, 365) >= 20
        )
)

select
    min(day) filter (where benefit in ('any', 'death')) as end_day,
    min(day) filter (where benefit = 'medical') as medical_end_day,
    min(day) filter (where benefit = 'pharmacy') as pharmacy_end_day
from ends
