select
    person_id as patient_id,
    dispensing_date as cost_date,
    true as is_pharmacy,
    paid_amount as amount
from {{ source('evimart_tuva', 'pharmacy_claim') }}

union all

select
    person_id as patient_id,
    coalesce(claim_line_start_date, claim_start_date) as cost_date,
    false as is_pharmacy,
    paid_amount as amount
from {{ source('evimart_tuva', 'medical_claim') }}
