with points as (
    select
        position,
        cause,
        unnest(curves, max_depth := 2)  -- noqa: AL03
    from {{ ref('int_study__risks') }}
)

select
    points.cause,
    points.treated,
    if(points.treated = 1, study.treated_label, study.comparator_label) as arm,
    points.time,
    1 - points.survival as incidence,
    1 - points.ci_high as ci_low,
    1 - points.ci_low as ci_high,
    points.at_risk,
    points.events
from points
cross join {{ ref('int_study__description') }} as study
order by points.position, points.treated, points.time
