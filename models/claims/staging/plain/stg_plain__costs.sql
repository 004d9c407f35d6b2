select
    patient_id,
    service_date as cost_date,
    coalesce({{ matches_pattern('lower(benefit)', 'pharm|drug|rx') }}, false) as is_pharmacy,
    amount
from {{ source('evimart_plain', 'costs') }}
