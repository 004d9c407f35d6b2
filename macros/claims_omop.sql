{# Lookups in OMOP tables. Each has one row per key, so that no join repeats a claim. #}

{% macro select_omop_specialties() %}
    select
        providers.provider_id,
        min(coalesce(
            concepts.concept_name, mapped.specialty, providers.specialty_source_value
        )) as specialty
    from {{ source('evimart_omop', 'provider') }} as providers
    left join {{ source('evimart_omop', 'concept') }} as concepts
        on nullif(providers.specialty_concept_id, 0) = concepts.concept_id
    left join ({{ select_npi_specialties() }}) as mapped on providers.npi = mapped.npi
    group by providers.provider_id
{% endmacro %}

{#
    The setting of each inpatient or emergency visit concept. Without concept_ancestor, those listed
    here stand in: inpatient visit, emergency then inpatient, inpatient hospital, intensive care,
    critical care; emergency visit, its place of service, and emergency critical care.
#}
{% macro select_visit_concepts() %}
    select
        concept_id,
        max(setting) as setting
    from (
        select
            concept_id,
            case when concept_id in (9203, 8870, 581381) then 'emergency' else 'inpatient' end as setting
        from (
            values (9201), (262), (8717), (32037), (581379), (9203), (8870), (581381)
        ) as listed (concept_id)
        union all
        select
            descendant_concept_id as concept_id,
            case when ancestor_concept_id = 9203 then 'emergency' else 'inpatient' end as setting
        from {{ source('evimart_omop', 'concept_ancestor') }}
        where ancestor_concept_id in (9201, 262, 9203)
    ) as concepts
    group by concept_id
{% endmacro %}

{% macro select_visit_settings() %}
    select
        visits.visit_occurrence_id,
        max(concepts.setting) as setting
    from {{ source('evimart_omop', 'visit_occurrence') }} as visits
    inner join ({{ select_visit_concepts() }}) as concepts on visits.visit_concept_id = concepts.concept_id
    group by visits.visit_occurrence_id
{% endmacro %}

{# Each ICD code of the vocabulary, and each standard concept that it maps to. #}
{% macro select_icd_mappings() %}
    select distinct
        mappings.concept_id_2 as concept_id,
        case when concepts.vocabulary_id like 'ICD9%' then 'icd9' else 'icd10' end as code_system,
        concepts.vocabulary_id,
        replace(concepts.concept_code, '.', '') as code
    from {{ source('evimart_omop', 'concept_relationship') }} as mappings
    inner join {{ source('evimart_omop', 'concept') }} as concepts
        on mappings.concept_id_1 = concepts.concept_id
    where
        mappings.relationship_id = 'Maps to'
        and mappings.invalid_reason is null
        and concepts.vocabulary_id in ('ICD9CM', 'ICD10CM', 'ICD10')
{% endmacro %}
