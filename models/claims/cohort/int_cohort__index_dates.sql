-- The cohort: each patient's first candidate that fails no rule.
with valid as (
    select
        *,
        row_number() over (partition by patient_key order by index_day) as candidate_rank
    from {{ ref('int_cohort__criteria_results') }}
    where failed_rule is null
)

select
    cast(row_number() over (order by cast(valid.patient_id as string)) - 1 as int) as member_index,
    valid.patient_key,
    valid.patient_id,
    valid.index_day,
    rules.history_days,
    rules.last_covariate_day,
    valid.drug_key,
    valid.change_type,
    valid.change_day,
    valid.death_day,
    valid.medical_days,
    valid.pharmacy_days
from valid
cross join {{ ref('int_claims__rules') }} as rules
where valid.candidate_rank = 1
