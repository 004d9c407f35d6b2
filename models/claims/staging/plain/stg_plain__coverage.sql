select
    patient_id,
    start_date,
    end_date,
    lower(benefit) as benefit
from {{ source('evimart_plain', 'coverage') }}
