with variables as (
    select
        generate_subscripts(variables, 1) as position,
        unnest(variables, max_depth := 2)  -- noqa: AL03
    from {{ ref('int_study__description') }}
),

score_variables as (
    select unnest(variables) as variable from {{ ref('responders_score_terms') }}
)

select
    name as variable,
    label,
    family,
    kind,
    missing,
    typical,
    low,
    high,
    levels,
    name in (select score_variables.variable from score_variables) as is_in_score
from variables
order by position
