select
    population,
    population_label,
    estimator,
    estimator_label,
    estimate,
    std_error,
    ci_low,
    ci_high,
    p_value,
    events,
    log_rank_chi_square
from {{ ref('int_study__effects') }}
where kind = 'hazard_ratio'
order by position
