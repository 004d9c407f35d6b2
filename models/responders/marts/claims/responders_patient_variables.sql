select
    cohort.patient_id,
    variables.variable,
    variables.value
from {{ ref('int_cohort__covariates') }} as variables
inner join {{ ref('int_cohort__members') }} as cohort
    on variables.member_index = cohort.member_index
