with steps as (
    select
        generate_subscripts(attrition, 1) as step,
        unnest(attrition, recursive := true)  -- noqa: AL03
    from {{ ref('int_study__description') }}
)

select
    cast(step as integer) as step,
    rule,
    patients,
    coalesce(lag(patients) over (order by step) - patients, 0) as removed,
    is_applied,
    is_look_ahead
from steps
order by step
