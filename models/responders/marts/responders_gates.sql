select
    position,
    gate,
    label,
    value,
    threshold,
    is_passed,
    explanation
from {{ ref('int_study__gates') }}
order by position
