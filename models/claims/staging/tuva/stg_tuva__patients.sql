with patients as (
    select
        person_id as patient_id,
        min({{ nullify_placeholder_date('birth_date') }}) as birth_date,
        min(nullif(lower(gender), 'unknown')) as sex,
        max(death_date) filter (where death_date < date '2999-01-01') as death_date,
        bool_or(lower(death_flag) in ('1', 'true', 'y', 'yes')) as is_dead,
        max(enrollment_end_date) as last_covered_date
    from {{ source('evimart_tuva', 'eligibility') }}
    group by person_id
)

-- The specification allows a death_flag with no date.
select
    patient_id,
    birth_date,
    sex,
    coalesce(death_date, case when is_dead then last_covered_date end) as death_date,
    coalesce(is_dead and death_date is null, false) as is_death_imputed
from patients
