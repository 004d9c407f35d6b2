select
    person_id as patient_id,
    enrollment_start_date as start_date,
    enrollment_end_date as end_date,
    cast(null as string) as benefit
from {{ source('evimart_tuva', 'eligibility') }}
