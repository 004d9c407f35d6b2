{% set diagnosis_codes -%}
    concat_ws(' ', diagnosis_code_{{ range(1, 26) | join(', diagnosis_code_') }})
{%- endset %}
{# The first diagnosis of a physician's inpatient claim is not the stay's principal one. #}
{% set is_primary -%}
    case
        when diagnoses.code is distinct from diagnoses.diagnosis_code_1 then false
        when diagnoses.is_stay or diagnoses.setting <> 'inpatient' then true
    end
{%- endset %}
-- Diagnoses belong to the claim's header, so every line repeats them. A line with no diagnosis
-- gives one empty word, so that it is still counted.
with diagnoses as (
    select
        person_id,
        rendering_npi,
        diagnosis_code_type,
        diagnosis_code_1,
        coalesce(claim_start_date, claim_line_start_date, admission_date) as claim_date,
        is_stay,
        setting,
        {{ explode_words(diagnosis_codes) }} as code
    from ({{ select_tuva_lines() }}) as medical_lines
),

specialties as ({{ select_npi_specialties() }})

select
    {{ list_claim_columns(
        'fill', 'fills.person_id', 'fills.dispensing_date', code='fills.ndc_code',
        days_supply='fills.days_supply', quantity='fills.quantity',
        specialty='specialties.specialty', pharmacy_id='fills.dispensing_provider_npi'
    ) }}
from {{ source('evimart_tuva', 'pharmacy_claim') }} as fills
left join specialties on fills.prescribing_provider_npi = specialties.npi

union all

select
    {{ list_claim_columns(
        'diagnosis', 'diagnoses.person_id', 'diagnoses.claim_date',
        code="nullif(diagnoses.code, '')", code_system='diagnoses.diagnosis_code_type',
        setting='diagnoses.setting', is_primary=is_primary, specialty='specialties.specialty'
    ) }}
from diagnoses
left join specialties on diagnoses.rendering_npi = specialties.npi

union all

select * from {{ ref('stg_tuva__procedures') }}  -- noqa: AM04

union all

select
    {{ list_claim_columns(
        'stay', 'person_id', 'coalesce(admission_date, claim_start_date)',
        end_day=to_day_number(nullify_placeholder_date('coalesce(discharge_date, claim_end_date)'))
    ) }}
from {{ source('evimart_tuva', 'medical_claim') }}
where {{ is_tuva_stay() }}

union all

select
    {{ list_claim_columns(
        'measurement', 'person_id', 'coalesce(collection_datetime, result_datetime)',
        code='coalesce(normalized_component_code, source_component_code, source_order_code)',
        value='result', unit='coalesce(source_units, normalized_units)'
    ) }}
from {{ source('evimart_tuva', 'lab_result') }}
