select
    {{ list_claim_columns(
        'fill', 'patient_id', 'fill_date', code='drug', days_supply='days_supply',
        quantity='quantity', specialty='prescriber_specialty', pharmacy_id='pharmacy_id'
    ) }}
from {{ source('evimart_plain', 'prescriptions') }}

union all

select
    {{ list_claim_columns(
        'diagnosis', 'patient_id', 'service_date', code='code', code_system='code_system',
        setting='setting', is_primary=matches_pattern('lower(position)', '^0*1([.]0*)?$|^p'),
        specialty='provider_specialty'
    ) }}
from {{ source('evimart_plain', 'diagnoses') }}

union all

select
    {{ list_claim_columns(
        'procedure', 'patient_id', 'service_date', code='code', setting='setting'
    ) }}
from {{ source('evimart_plain', 'procedures') }}

union all

select
    {{ list_claim_columns(
        'stay', 'patient_id', 'admission_date',
        end_day=to_day_number(nullify_placeholder_date('discharge_date'))
    ) }}
from {{ source('evimart_plain', 'hospitalizations') }}

union all

select
    {{ list_claim_columns(
        'measurement', 'patient_id', 'measurement_date', code='code', value='value', unit='unit'
    ) }}
from {{ source('evimart_plain', 'measurements') }}
