select
    person_id as patient_id,
    enrollment_start_date as start_date,
    state,
    zip_code as zip,
    coalesce(payer_type, payer) as payer
from {{ source('evimart_tuva', 'eligibility') }}
