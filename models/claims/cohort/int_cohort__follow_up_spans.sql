{{ config(materialized='view') }}

-- The longest horizon of any outcome, or null if one has none.
with longest as (
    select case when count(horizon) = count(*) then max(horizon) end as horizon
    from {{ source('evimart', 'outcomes') }}
)

select
    candidates.index_day,
    candidates.index_day + candidates.medical_days as end_day,
    candidates.index_day + least(coalesce(candidates.medical_days, 0), longest.horizon)
        as horizon_day,
    patients.death_day
from {{ ref('int_cohort__candidates') }} as candidates
inner join {{ ref('int_cohort__patients') }} as patients
    on candidates.patient_key = patients.patient_key
cross join longest
where candidates.failed_rule is null
