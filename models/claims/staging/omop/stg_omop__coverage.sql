select
    person_id as patient_id,
    observation_period_start_date as start_date,
    observation_period_end_date as end_date,
    cast(null as string) as benefit
from {{ source('evimart_omop', 'observation_period') }}
