with formulas as (
    select
        sql as gain_sql,
        unnest(formula)  -- noqa: AL03
    from {{ ref('int_study__scores') }}
    where formula is not null
)

select
    link,
    risk_intercept,
    risk_slope,
    effect_intercept,
    effect_risk_slope,
    effect_slope,
    risk_points_sql,
    effect_points_sql,
    predicted_comparator_sql as comparator_sql,
    predicted_treated_sql as treated_sql,
    gain_sql
from formulas
