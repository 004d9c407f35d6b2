select
    position,
    kind,
    label,
    start_day,
    end_day
from {{ ref('int_cohort__design_windows') }}
