{{ config(tags='handoff') }}

with members as (
    select
        cohort.member_index,
        {% for benefit in ('medical', 'pharmacy') %}
            greatest(cohort.{{ benefit }}_days, 0) as {{ benefit }}_days,
            case
                when cohort.index_day + cohort.{{ benefit }}_days >= rules.{{ benefit }}_end_day
                    then 'data_end'
                else 'coverage_end'
            end as {{ benefit }}_reason,
        {% endfor %}
        cohort.death_day
    from {{ ref('int_cohort__index_dates') }} as cohort
    cross join {{ ref('int_claims__rules') }} as rules
),

benefits as (
    select distinct benefit from {{ source('evimart', 'outcomes') }}
),

{% set is_pharmacy_first = "
    benefits.benefit = 'pharmacy'
    or (benefits.benefit = 'both' and members.pharmacy_days < members.medical_days)
" %}
observed as (
    select
        members.*,
        benefits.benefit,
        follow_ups.follow_up,
        case
            when {{ is_pharmacy_first }} then members.pharmacy_days else members.medical_days
        end as end_day,
        case
            when {{ is_pharmacy_first }} then members.pharmacy_reason else members.medical_reason
        end as end_reason
    from members
    cross join benefits
    cross join {{ source('evimart', 'follow_ups') }} as follow_ups
)

select
    observed.follow_up,
    observed.benefit,
    observed.member_index,
    cast(least(observed.end_day, treatment.end_day) as int) as end_day,
    case
        when observed.death_day <= least(observed.end_day, treatment.end_day) then 'death'
        when coalesce(treatment.end_day >= observed.end_day, true) then observed.end_reason
        -- A refill that could not have been recorded is no evidence of discontinuation.
        when
            treatment.end_reason = 'discontinuation' and treatment.end_day >= observed.pharmacy_days
            then observed.pharmacy_reason
        else treatment.end_reason
    end as end_reason
from observed
left join {{ ref('int_cohort__treatment_ends') }} as treatment
    on observed.follow_up = treatment.follow_up and observed.member_index = treatment.member_index
