select
    patient_id,
    cast(null as date) as start_date,
    state,
    zip,
    payer
from {{ source('evimart_plain', 'patients') }}
