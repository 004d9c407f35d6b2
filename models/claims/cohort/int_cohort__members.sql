{{ config(materialized='view', tags='handoff') }}

select
    cohort.member_index,
    cast(cohort.patient_id as string) as patient_id,
    case when drugs.arm = 'treated' then 1 else 0 end as treated,
    {{ from_day_number('cohort.index_day') }} as index_date,
    drugs.drug as index_drug,
    cohort.change_type,
    cast(cohort.death_day as int) as death_day
from {{ ref('int_cohort__index_dates') }} as cohort
inner join {{ source('evimart', 'drugs') }} as drugs on cohort.drug_key = drugs.drug_key
