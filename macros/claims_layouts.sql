{#
    The registry of layouts. Each has a directory in models/claims/staging. A run selects only the
    study's layout: the others are empty, but every query on the claims would still plan them.
#}
{% macro union_layouts(entity) %}
    {% set layouts = ['plain', 'omop', 'tuva'] %}
    {% set rules = source('evimart', 'rules') %}
    {% if execute and flags.WHICH in ('run', 'build') %}
        {% set used = run_query('select layout from ' ~ rules).columns[0] %}
        {% set layouts = layouts | select('in', used.values()) | list or layouts %}
    {% endif %}
    {% for layout in layouts %}
        select * from {{ ref('stg_' ~ layout ~ '__' ~ entity) }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
{% endmacro %}

{#
    The select list of one kind of claim. Each keyword argument is the SQL of a column; the other
    columns are null. `code_key` is a hash of the columns that decide which code lists match a claim.
#}
{% macro list_claim_columns(kind, patient_id, claim_date) %}
    {%- set coding_types = {
        'code': 'string', 'code_system': 'string', 'concept_id': 'bigint',
        'source_concept_id': 'bigint', 'setting': 'string', 'is_primary': 'boolean',
        'is_order': 'boolean', 'unit': 'string'
    } -%}
    {%- set detail_types = {
        'specialty': 'string', 'pharmacy_id': 'string', 'days_supply': 'double', 'quantity': 'double',
        'end_day': 'int', 'value': 'double'
    } -%}
    {%- set has_icd = kind in ('diagnosis', 'measurement', 'observation') -%}
    {%- set is_icd9_era = claim_date ~ " < date '2015-10-01'" if has_icd else 'false' -%}
    {%- set hashed = ["'" ~ kind ~ "'", is_icd9_era] -%}
    '{{ kind }}' as kind,
    {{ patient_id }} as patient_id,
    {{ to_day_number(nullify_placeholder_date(claim_date)) }} as claim_day,
    {%- for column, type in coding_types.items() | list + detail_types.items() | list %}
        cast({{ kwargs.get(column, 'null') }} as {{ type }}) as {{ column }},
        {%- if column in coding_types and column in kwargs %}{% do hashed.append(kwargs[column]) %}{% endif %}
    {%- endfor %}
    {{ is_icd9_era }} as is_icd9_era,
    {% if kind == 'fill' -%}
        coalesce({{ kwargs.days_supply }} < 0 or {{ kwargs.quantity }} < 0, false)
    {%- else -%}
        false
    {%- endif %} as is_reversal,
    {{ hash_columns(hashed) }} as code_key
{%- endmacro %}

{# One row per NPI, so that no join repeats a claim. #}
{% macro select_npi_specialties() %}
    select
        npi,
        min(specialty) as specialty
    from {{ source('evimart', 'specialty_map') }}
    group by npi
{% endmacro %}
