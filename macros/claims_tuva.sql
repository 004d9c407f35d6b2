{# Whether a line is of a hospital's bill for a stay: by bill type, else DRG, else place of service. #}
{% macro is_tuva_stay() -%}
    coalesce(
        {{ matches_pattern('bill_type_code', '^0?1[12].?$') }},
        lower(coalesce(claim_type, '')) <> 'professional' and (
            {{ matches_pattern("concat_ws('', drg_code, ms_drg_code, apr_drg_code)", '[1-9]') }}
            or (lower(claim_type) = 'institutional' and place_of_service_code = 21)
        ),
        false
    )
{%- endmacro %}

{# Revenue code 0456 is urgent care. #}
{% macro is_tuva_emergency() -%}
    (
        place_of_service_code = 23
        or revenue_center_code in (450, 451, 452, 459, 981)
        or {{ matches_pattern('hcpcs_code', '^(9928[1-5]|G038[0-4])$') }}
    )
{%- endmacro %}

{# The lines of medical claims. One emergency line makes its whole claim an emergency. #}
{% macro select_tuva_lines() %}
    select
        lines.*,
        {{ is_tuva_stay() }} as is_stay,
        case
            when {{ is_tuva_stay() }} or lines.place_of_service_code = 21 then 'inpatient'
            when emergencies.claim_id is not null or {{ is_tuva_emergency() }} then 'emergency'
            else 'outpatient'
        end as setting
    from {{ source('evimart_tuva', 'medical_claim') }} as lines
    left join (
        select distinct person_id, claim_id from {{ source('evimart_tuva', 'medical_claim') }}
        where {{ is_tuva_emergency() }}
    ) as emergencies on lines.person_id = emergencies.person_id and lines.claim_id = emergencies.claim_id
{% endmacro %}
