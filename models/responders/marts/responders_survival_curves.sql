with curves as (
    select
        'all' as population,
        'all' as side,
        100 as percent,
        'All' as score_group,
        *
    from {{ ref('int_study__curves') }}
    union all by name
    select
        'test' as population,
        *
    from {{ ref('int_study__score_curves') }}
)

select
    curves.population,
    curves.method,
    curves.side,
    curves.percent,
    curves.score_group,
    curves.treated,
    if(curves.treated = 1, study.treated_label, study.comparator_label) as arm,
    curves.time,
    curves.survival,
    curves.ci_low,
    curves.ci_high,
    curves.at_risk
from curves
cross join {{ ref('int_study__description') }} as study
order by
    curves.method asc nulls first,
    curves.side desc,
    curves.percent asc,
    curves.treated asc,
    curves.time asc
