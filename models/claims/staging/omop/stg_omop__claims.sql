{#
    Status concepts say primary or secondary. Before CDM 5.3.1, type concepts did: those of a first
    position, then the runs of later positions on inpatient and outpatient headers and details.
#}
{% set is_primary %}
    case
        when records.condition_status_concept_id between 32901 and 32903 then true
        when records.condition_status_concept_id between 32907 and 32909 then false
        when
            records.condition_type_concept_id in (
                38000183, 38000199, 38000200, 38000215, 38000230, 44786627, 44786628
            )
            then true
        when records.condition_type_concept_id between 38000185 and 38000244 then false
        when records.condition_type_concept_id = 44786629 then false
    end
{% endset %}
{# The UCUM codes of common units, for an extract without the vocabulary. #}
{% set common_units = {
    8554: '%', 8636: 'g/L', 8713: 'g/dL', 8749: 'umol/L', 8753: 'mmol/L', 8795: 'mL/min',
    8840: 'mg/dL', 9579: 'mmol/mol', 9117: 'mL/min/1.73m2', 720870: 'mL/min/1.73m2'
} %}
{% set unit %}
    case records.unit_concept_id
        {% for id, code in common_units.items() %}when {{ id }} then '{{ code }}' {% endfor %}
        else coalesce(
            units.unit, records.unit_source_value,
            'concept ' || cast(nullif(records.unit_concept_id, 0) as string)
        )
    end
{% endset %}
-- The lookups are inline: DuckDB would compute a shared CTE even for a query that skips its kinds.
-- noqa: disable=ST05
{% set lab_columns = {'value': 'records.value_as_number', 'unit': unit} %}
select
    {{ list_claim_columns(
        'fill', 'person_id', 'fill_date', code='code', concept_id='concept_id',
        source_concept_id='source_concept_id', is_order='is_order', days_supply='days_supply',
        quantity='quantity', specialty='specialty', pharmacy_id='pharmacy_id'
    ) }}
from {{ ref('stg_omop__drug_exposures') }}

-- The vocabulary decides which table a billed code goes to. int_claims__codes restores its kind.
{% for kind, table, prefix, date, columns in [
    ('diagnosis', 'condition_occurrence', 'condition', 'condition_start_date',
        {'is_primary': is_primary, 'specialty': 'specialties.specialty'}),
    ('procedure', 'procedure_occurrence', 'procedure', 'procedure_date', {}),
    ('measurement', 'measurement', 'measurement', 'measurement_date', lab_columns),
    ('observation', 'observation', 'observation', 'observation_date', lab_columns),
    ('device', 'device_exposure', 'device', 'device_exposure_start_date', {})
] %}
    union all

    select
        {{ list_claim_columns(
            kind, 'records.person_id', 'records.' ~ date,
            code='records.' ~ prefix ~ '_source_value',
            concept_id='nullif(records.' ~ prefix ~ '_concept_id, 0)',
            source_concept_id='nullif(records.' ~ prefix ~ '_source_concept_id, 0)',
            setting='visits.setting', **columns
        ) }}
    from {{ source('evimart_omop', table) }} as records
    left join ({{ select_visit_settings() }}) as visits
        on records.visit_occurrence_id = visits.visit_occurrence_id
    {% if 'specialty' in columns %}
        left join ({{ select_omop_specialties() }}) as specialties
            on records.provider_id = specialties.provider_id
    {% elif 'unit' in columns %}
        left join (
            select
                concept_id,
                min(concept_code) as unit
            from {{ source('evimart_omop', 'concept') }}
            where vocabulary_id = 'UCUM'
            group by concept_id
        ) as units on records.unit_concept_id = units.concept_id
    {% endif %}
{% endfor %}

{% for kind in ('stay', 'visit') %}
    union all

    select
        {{ list_claim_columns(
            kind, 'visits.person_id', 'visits.visit_start_date',
            concept_id='nullif(visits.visit_concept_id, 0)', setting='concepts.setting',
            end_day=to_day_number(nullify_placeholder_date('visits.visit_end_date'))
        ) }}
    from {{ source('evimart_omop', 'visit_occurrence') }} as visits
    left join ({{ select_visit_concepts() }}) as concepts
        on visits.visit_concept_id = concepts.concept_id
    where
        {{ 'not' if kind == 'visit' }} coalesce(concepts.setting = 'inpatient', false)
        and visits.visit_concept_id is distinct from 581458  -- a pharmacy visit
{% endfor %}

union all

select
    {{ list_claim_columns(
        'cohort', 'subject_id', 'cohort_start_date', code='cohort_definition_id',
        days_supply=to_day_number('cohort_end_date') ~ ' - '
        ~ to_day_number('cohort_start_date') ~ ' + 1'
    ) }}
from {{ source('evimart_omop', 'cohort') }}
