select
    patient_id,
    birth_date,
    sex,
    death_date,
    false as is_death_imputed
from {{ source('evimart_plain', 'patients') }}
