-- A row for each id in each kind of input, known or not: how many rows it has, and over what days.
with counted as (
    select
        kind,
        patient_id,
        count(*) as row_count,
        count(claim_day) as dated_count,
        count(claim_day) as usable_count,
        min(claim_day) as first_day,
        max(claim_day) as last_day
    from {{ ref('int_claims__claims') }}
    where kind <> 'cohort'
    group by kind, patient_id

    union all

    select
        'coverage' as kind,
        patient_id,
        count(*) as row_count,
        count(start_day) as dated_count,
        count(start_day) filter (where is_pharmacy or is_medical) as usable_count,
        null as first_day,
        null as last_day
    from {{ ref('int_claims__coverage') }}
    group by patient_id
),

known as (
    select distinct patient_id from {{ ref('int_claims__patients') }}
)

select
    counted.*,
    known.patient_id is not null as is_known
from counted
left join known on counted.patient_id = known.patient_id
