-- What becomes of each remaining candidate's regimen. Days count from day 0.
-- The index regimen is the drugs whose era holds day 0 and a fill on or after it. It changes when a
-- drug outside it starts, or when a drug in it ends while a different one is filled later.
with eras as (
    select
        candidates.patient_key,
        candidates.index_day,
        eras.drug_key,
        eras.start_day - candidates.index_day as start_day,
        eras.end_day - candidates.index_day as end_day,
        eras.last_fill_day - candidates.index_day as last_fill_day,
        rules.gap_days,
        rules.treated_days
    from {{ ref('int_cohort__candidates') }} as candidates
    inner join {{ ref('int_claims__eras') }} as eras on candidates.patient_key = eras.patient_key
    cross join {{ ref('int_claims__rules') }} as rules
    -- An era counts for as long as a refill could have continued it.
    where
        candidates.failed_rule is null and eras.end_day + 1 + rules.gap_days >= candidates.index_day
),

marked_eras as (
    select
        *,
        first_value(start_day <= 0 and last_fill_day >= 0) over by_drug as is_in_regimen,
        lead(start_day) over by_drug as restart_day
    from eras
    window by_drug as (partition by patient_key, index_day, drug_key order by start_day)
),

-- A pause is no change if the drug is back before anything else starts, or with its companions.
endings as (
    select
        ended.patient_key,
        ended.index_day,
        min(ended.end_day + 1) as change_day
    from marked_eras as ended
    inner join marked_eras as other
        on ended.patient_key = other.patient_key and ended.index_day = other.index_day
    where
        ended.is_in_regimen
        and other.drug_key <> ended.drug_key
        and other.last_fill_day > ended.end_day
        and (
            ended.restart_day is null
            or other.start_day + case
                when other.is_in_regimen and other.start_day > ended.end_day then other.gap_days
                else 0
            end < ended.restart_day
        )
    group by ended.patient_key, ended.index_day
),

starts as (
    select
        patient_key,
        index_day,
        min(start_day) filter (where start_day > 0 and not is_in_regimen) as change_day,
        case
            when bool_or(last_fill_day < 0) then 'switch'
            when bool_or(start_day < 0) then 'add_on'
            else 'first'
        end as change_type
    from marked_eras
    group by patient_key, index_day
),

clipped as (
    select
        patient_key,
        index_day,
        greatest(start_day, 1) as start_day,
        least(end_day, treated_days) as end_day
    from eras
    where end_day >= 1 and start_day <= treated_days
),

treated as ({{ count_covered_days('clipped', 'patient_key, index_day') }})

select
    starts.patient_key,
    starts.index_day,
    starts.change_type,
    least(starts.change_day, endings.change_day) as change_day,
    coalesce(treated.days, 0) as days_treated
from starts
left join
    endings
    on starts.patient_key = endings.patient_key and starts.index_day = endings.index_day
left join
    treated
    on starts.patient_key = treated.patient_key and starts.index_day = treated.index_day
