select
    position,
    covariate,
    label,
    variable,
    family,
    is_flag,
    passes_screen,
    treated_mean,
    treated_sd,
    comparator_mean,
    comparator_sd,
    difference_before,
    treated_weighted_mean,
    comparator_weighted_mean,
    difference_after,
    abs(difference_after) <= 0.1 as is_balanced,
    train_mean,
    train_sd,
    test_mean,
    test_sd,
    difference_split
from {{ ref('int_study__balance') }}
order by position
