select
    variable,
    label,
    difference,
    difference + shift as difference_without,
    coalesce(difference + shift not between ci_low and ci_high, false) as is_influential,
    may_follow_treatment
from {{ ref('int_study__influence') }}
order by abs(shift) desc, variable asc
