{# Type concepts: EHR orders, prescriptions and medication lists, and self-reports. #}
{% set order_types = '32833, 32838, 32839, 32830, 32865, 38000177, 38000178, 44787730' %}
{# Administrations, and inpatient, outpatient, facility and professional claims. #}
{% set dose_types = '32818, 38000179, 38000180, 581373, 43542358, 32844, 32845, 32846, 32853,
    32854, 32855, 32859, 32860, 32861, 32871, 32872, 32873' %}
with pharmacies as (
    select
        visit_occurrence_id,
        min(care_site_id) as pharmacy_id
    from {{ source('evimart_omop', 'visit_occurrence') }}
    where visit_concept_id = 581458  -- a pharmacy visit
    group by visit_occurrence_id
),

specialties as ({{ select_omop_specialties() }})

select
    exposures.person_id,
    exposures.drug_exposure_start_date as fill_date,
    exposures.drug_source_value as code,
    coalesce(
        nullif(exposures.drug_concept_id, 0), nullif(exposures.drug_source_concept_id, 0)
    ) as concept_id,
    nullif(exposures.drug_source_concept_id, 0) as source_concept_id,
    -- The end date is the last day of supply. Where it equals the start, it marks a single dose
    -- if the drug was administered, and is otherwise only a default.
    coalesce(
        nullif(exposures.days_supply, 0),
        case
            when exposures.drug_exposure_end_date > exposures.drug_exposure_start_date
                then
                    {{ to_day_number('exposures.drug_exposure_end_date') }}
                    - {{ to_day_number('exposures.drug_exposure_start_date') }} + 1
            when exposures.drug_type_concept_id in ({{ dose_types }}) then 1
        end
    ) as days_supply,
    exposures.quantity,
    exposures.drug_type_concept_id in ({{ order_types }}) as is_order,
    specialties.specialty,
    pharmacies.pharmacy_id
from {{ source('evimart_omop', 'drug_exposure') }} as exposures
left join specialties on exposures.provider_id = specialties.provider_id
left join pharmacies on exposures.visit_occurrence_id = pharmacies.visit_occurrence_id
