{{ config(materialized='view', tags='handoff') }}

-- Follow-up ends at the first event, the horizon or the end of the risk window, whichever is first.
with windows as (
    select
        windows.member_index,
        definitions.outcome_key,
        least(windows.end_day, definitions.horizon) as end_day,
        case
            when definitions.horizon < windows.end_day then 'horizon'
            when definitions.horizon = windows.end_day and windows.end_reason <> 'death'
                then 'horizon'
            else windows.end_reason
        end as end_reason
    from {{ ref('int_cohort__risk_windows') }} as windows
    inner join {{ ref('int_cohort__design') }} as design on windows.follow_up = design.follow_up
    inner join {{ ref('int_cohort__outcome_definitions') }} as definitions
        on windows.benefit = definitions.benefit
    where definitions.role = 'primary'
)

select
    windows.member_index,
    least(outcomes.event_day, windows.end_day) as days_to_event,
    case
        when outcomes.event_day <= windows.end_day then 'event'
        else windows.end_reason
    end as end_reason
from windows
left join {{ ref('int_cohort__outcomes') }} as outcomes
    on windows.outcome_key = outcomes.outcome_key and windows.member_index = outcomes.member_index
