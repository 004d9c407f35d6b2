with first_rows as (
    select * from {{ ref('int_study__estimates') }}
    qualify
        row_number() over (partition by analysis, subgroup_variable, subgroup order by position) = 1
)

select
    cast(row_number() over (order by position) as integer) as position,
    analysis,
    subgroup,
    description,
    adjustment,
    estimand,
    follow_up,
    treated_size as treated_patients,
    comparator_size as comparator_patients,
    max_standardised_difference,
    is_balanced,
    null_measure,
    control_count,
    null_mean,
    null_sd,
    systematic_error,
    systematic_error_p_value,
    has_systematic_error
from first_rows
order by position
