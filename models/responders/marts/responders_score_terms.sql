with terms as (
    select
        method_position,
        method,
        method_label,
        unnest(terms, max_depth := 2)  -- noqa: AL03
    from {{ ref('int_study__scores') }}
)

select
    method,
    method_label,
    position,
    term,
    label,
    coefficient,
    selection_share,
    points,
    points_per,
    variables,
    sql,
    component,
    patients
from terms
order by method_position, position
