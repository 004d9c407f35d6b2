with controls as (
    select * from {{ ref('int_study__effects') }}
    where kind = 'negative_control'

    union all by name

    select * replace (test_p_value as p_value) from {{ ref('int_study__estimates') }}
    where is_control_test and analysis = 'primary' and subgroup = 'all' and follow_up is not null
)

select
    outcome,
    measure,
    estimate,
    std_error,
    ci_low,
    ci_high,
    p_value,
    treated_mean,
    comparator_mean
from controls
order by position
