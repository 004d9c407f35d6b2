with combinations as (
    select unnest(absent_combinations, max_depth := 2)  -- noqa: AL03
    from {{ ref('int_study__validation') }}
)

select
    variable_a,
    level_a,
    low_a,
    high_a,
    variable_b,
    level_b,
    low_b,
    high_b,
    expected_patients
from combinations
