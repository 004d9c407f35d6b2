select
    position,
    role,
    label,
    system,
    codes,
    claim_count,
    patients
from {{ ref('int_cohort__code_sets') }}
