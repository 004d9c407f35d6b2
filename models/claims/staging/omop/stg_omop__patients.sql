-- Only the year of birth is required. Counting days from the first of the month can't fail.
{% set month %}
    case when people.month_of_birth between 1 and 12 then people.month_of_birth else 7 end
{% endset %}
{% set first_date = 'make_date(cast(people.year_of_birth as int), cast(' ~ month ~ ' as int), 1)' %}
{% set days %}
    case when people.day_of_birth between 1 and 31 then people.day_of_birth - 1 else 0 end
{% endset %}
with deaths as (
    select
        person_id as patient_id,
        max(death_date) as death_date
    from {{ source('evimart_omop', 'death') }}
    group by person_id
)

select
    people.person_id as patient_id,
    case
        when people.year_of_birth between 1 and 2999
            then {{ from_day_number(to_day_number(first_date) ~ ' + ' ~ days) }}
    end as birth_date,
    case people.gender_concept_id
        when 8532 then 'female'
        when 8507 then 'male'
        else people.gender_source_value
    end as sex,
    deaths.death_date,
    false as is_death_imputed
from {{ source('evimart_omop', 'person') }} as people
left join deaths on people.person_id = deaths.patient_id
