{{ config(materialized='view') }}

-- depends_on: {{ ref('int_claims__inputs') }}
with layouts as ({{ union_layouts('patients') }})

select
    patient_id,
    {{ nullify_placeholder_date('birth_date') }} as birth_date,
    case
        when lower(sex) in ('f', 'female', 'woman', 'w') then 'female'
        when lower(sex) in ('m', 'male', 'man') then 'male'
        when sex is null or lower(sex) = 'u' then 'unknown'
        else lower(sex)
    end as sex,
    {{ to_day_number(nullify_placeholder_date('death_date')) }} as death_day,
    coalesce(year(death_date) = 1, false) as has_invalid_death_date,
    is_death_imputed
from layouts
