select
    people.person_id as patient_id,
    cast(null as date) as start_date,
    locations.state,
    locations.zip,
    cast(null as string) as payer
from {{ source('evimart_omop', 'person') }} as people
inner join {{ source('evimart_omop', 'location') }} as locations
    on people.location_id = locations.location_id

union all

select
    person_id as patient_id,
    payer_plan_period_start_date as start_date,
    null as state,
    null as zip,
    coalesce(payer_source_value, plan_source_value) as payer
from {{ source('evimart_omop', 'payer_plan_period') }}
