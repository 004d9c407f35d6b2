{{ config(materialized='view') }}

{% if var('cohort', 'build') == 'none' %}
    select null as outcomes  -- a patient table has no claims models
{% else %}
    with events as (
        select
            outcome_key,
            list(struct_pack(member_index, event_day, value, is_prior)) as events
        from {{ ref('int_cohort__outcomes') }}
        group by outcome_key
    ),

    outcomes as (
        select
            definitions.outcome_key,
            definitions.outcome as name,
            definitions.label,
            definitions.role,
            definitions.measure,
            definitions.first_day,
            definitions.horizon,
            definitions.benefit,
            definitions.includes_death,
            coalesce(events.events, []) as events
        from {{ ref('int_cohort__outcome_definitions') }} as definitions
        left join events on definitions.outcome_key = events.outcome_key
    ),

    windows as (
        select
            follow_up,
            benefit,
            list(struct_pack(
                member_index,
                end_day,
                is_death := end_reason = 'death',
                is_stopped := end_reason in ('discontinuation', 'switch')
            )) as ends
        from {{ ref('int_cohort__risk_windows') }}
        group by follow_up, benefit
    )

    -- Each list holds whole rows, which it names by their table.
    -- noqa: disable=RF02
    select
        design.follow_up,
        (
            select coalesce(list(struct_pack(member_index, patient_id)), [])
            from {{ ref('int_cohort__members') }}
        ) as members,
        (select list(outcomes order by outcome_key) from outcomes) as outcomes,
        (select coalesce(list(windows), []) from windows) as windows
    from {{ ref('int_cohort__design') }} as design
{% endif %}
