-- Each patient's levels of the categories that the design asks for. Payer and residence are the
-- latest that began by the last day of the baseline.
{% set categories = {'payer': 'payer', 'state': 'upper(state)', 'zip': 'zip_digit'} %}
{% set cohort = ref('int_cohort__index_dates') %}
with enrolments as (
    select
        cohort.member_index,
        enrolments.*
    from {{ ref('int_claims__enrolments') }} as enrolments
    inner join {{ cohort }} as cohort on enrolments.patient_id = cohort.patient_id
    where coalesce(enrolments.start_day <= cohort.index_day + cohort.last_covariate_day, true)
),

levels as (
    {% for category, column in categories.items() %}
        select
            member_index,
            '{{ category }}' as category,
            level
        from (
            select
                member_index,
                {{ column }} as level,
                row_number() over (
                    partition by member_index
                    order by start_day desc nulls last, lower({{ column }})
                ) as recency
            from enrolments
            where {{ column }} is not null
        ) as ranked
        where recency = 1
        union all
    {% endfor %}
    select
        member_index,
        'change_type' as category,
        change_type as level
    from {{ cohort }}
    union all
    select
        member_index,
        'index_year' as category,
        cast(year({{ from_day_number('index_day') }}) as string) as level
    from {{ cohort }}
    union all
    select
        cohort.member_index,
        'sex' as category,
        patients.sex as level
    from {{ cohort }} as cohort
    inner join {{ ref('int_cohort__patients') }} as patients
        on cohort.patient_key = patients.patient_key
    where patients.sex <> 'male'
),

spellings as (
    select
        category,
        level,
        category || '_' || {{ slugify('level') }} as variable
    from (select distinct
        category,
        level
    from levels) as seen
    where {{ has_family('category') }}
)

select
    levels.member_index,
    spellings.variable,
    spellings.category,
    spellings.level
from levels
inner join spellings on levels.category = spellings.category and levels.level = spellings.level
