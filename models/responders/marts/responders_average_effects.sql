select
    population,
    population_label,
    estimator,
    estimator_label,
    measure,
    estimate,
    std_error,
    ci_low,
    ci_high,
    p_value,
    treated_mean,
    comparator_mean,
    event_risk_ratio,
    event_risk_ratio_low,
    event_risk_ratio_high,
    e_value,
    e_value_limit,
    patients,
    treated_effective_size,
    comparator_effective_size,
    is_headline,
    note
from {{ ref('int_study__effects') }}
where kind = 'average'
order by position
