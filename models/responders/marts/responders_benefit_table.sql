with grid as (
    select unnest(grid, max_depth := 2)  -- noqa: AL03
    from {{ ref('int_study__scores') }}
)

select
    grid.risk_points,
    grid.effect_points,
    grid.predicted_comparator,
    grid.predicted_treated,
    grid.gain,
    case when study.outcome_kind = 'binary' then 1 / nullif(grid.gain, 0) end
        as number_needed_to_treat
from grid
cross join {{ ref('int_study__description') }} as study
order by grid.risk_points, grid.effect_points
