{{ config(materialized='view') }}

{% if var('cohort', 'build') == 'none' %}
    select null as members  -- a patient table has no claims models
{% else %}
    with definitions as (
        select * from {{ ref('int_cohort__outcome_definitions') }}
    ),

    windows as (
        select windows.*
        from {{ ref('int_cohort__risk_windows') }} as windows
        inner join {{ ref('int_cohort__design') }} as design on windows.follow_up = design.follow_up
    ),

    members as (
        select
            members.patient_id,
            members.treated = 1 as treated,
            cast(outcomes.end_reason <> 'event' as double) as outcome,
            outcomes.end_reason = 'death' as is_death,
            outcomes.end_reason in ('discontinuation', 'switch') as is_stopped,
            windows.end_reason = 'death' as is_dead,
            windows.end_day,
            cast(outcomes.days_to_event as double) as time,
            members.member_index as source_row,
            members.index_date,
            members.index_drug,
            outcomes.days_to_event,
            members.change_type
        from {{ ref('int_cohort__members') }} as members
        inner join {{ ref('int_cohort__primary_outcomes') }} as outcomes
            on members.member_index = outcomes.member_index
        inner join windows on members.member_index = windows.member_index
        inner join definitions
            on windows.benefit = definitions.benefit and definitions.role = 'primary'
    )

    -- Each list holds whole rows, which it names by their table.
    -- noqa: disable=RF02
    select
        design.name,
        design.treated_label,
        design.comparator_label,
        design.has_deaths,
        definitions.label as outcome_label,
        definitions.horizon,
        (
            select list(struct_pack(rule, patients, is_applied, is_look_ahead) order by step)
            from {{ ref('int_cohort__attrition') }}
        ) as attrition,
        (select coalesce(list(members order by source_row), []) from members) as members
    from {{ ref('int_cohort__design') }} as design
    inner join definitions on definitions.role = 'primary'
{% endif %}
