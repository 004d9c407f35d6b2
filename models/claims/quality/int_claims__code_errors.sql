{{ config(materialized='ephemeral') }}

-- Diagnoses and settings that the design could never match, so that their claims would be missed.
{% set icd_code = '([A-Z][0-9][A-Z0-9]|[0-9]{3})[.A-Z0-9]*' %}
with codes as (
    select
        *,
        concept_id is not null or source_concept_id is not null as has_concept
    from {{ ref('int_claims__codes') }}
),

icd_lists as (
    select
        terms.list_key,
        terms.term_kind,
        terms.term,
        lists.label
    from {{ source('evimart', 'terms') }} as terms
    inner join {{ source('evimart', 'lists') }} as lists on terms.list_key = lists.list_key
    where
        lists.role in ('diagnosis', 'criterion', 'outcome') and terms.term_kind in ('icd9', 'icd10')
),

diagnoses as (
    select
        'diagnosis' as kind,
        sum(claim_count) as total_count,
        sum(claim_count) filter (where code_system is null) as unknown_count,
        sum(claim_count) filter (
            where {{ matches_pattern(
                'source_code', '^' ~ icd_code ~ '[;,|/ ]+' ~ icd_code ~ '($|[;,|/ ])'
            ) }}
        ) as list_count
    from codes
    where
        kind = 'diagnosis' and code is not null and not has_concept
        and exists (select 1 from icd_lists)
),

icd_codes as (
    select distinct code_key from {{ ref('int_claims__code_terms') }}
    where term_kind in ('icd9', 'icd10')
),

lists_without_concepts as (
    select distinct label from icd_lists
    where
        list_key not in (select listed.list_key from {{ source('evimart', 'concepts') }} as listed)
),

concepts as (
    select
        'diagnosis' as kind,
        sum(codes.claim_count) as total_count,
        sum(codes.claim_count) filter (where codes.has_concept and icd_codes.code_key is null)
            as unknown_count,
        lists.label as example
    from codes
    left join icd_codes on codes.code_key = icd_codes.code_key
    cross join lists_without_concepts as lists
    where codes.kind = 'diagnosis'
    group by lists.label
),

-- The categories of which a list has only subcategories.
categories as (
    select
        list_key,
        term_kind,
        substr(term, 1, 3) as code
    from icd_lists
    group by list_key, term_kind, substr(term, 1, 3)
    having min(length(term)) > 3
),

truncations as (
    select
        'diagnosis' as kind,
        sum(codes.claim_count) as total_count,
        sum(codes.claim_count) filter (where codes.code = categories.code) as unknown_count,
        categories.code as example
    from categories
    inner join codes
        on categories.term_kind = codes.code_system and categories.code = substr(codes.code, 1, 3)
    where not codes.has_concept
    group by categories.list_key, categories.code
),

settings as (
    select
        source_kind as kind,
        sum(claim_count) as unknown_count,
        min(unknown_setting) as example
    from codes
    where
        unknown_setting is not null
        and 'setting' in (select needs.kind from {{ source('evimart', 'requirements') }} as needs)
    group by source_kind
)

{{ select_table_errors('readable_codes', [
    ('diagnoses', 'list_count > 0',
        "list_count || ' rows have several codes in one cell. Give each code a row of its own.'"),
    ('diagnoses', is_frequent() ~ ' and list_count is null',
        "unknown_count || ' of ' || total_count || ' codes are not ICD-9 or ICD-10. Save each '
        || 'code alone, without a prefix or a description.'"),
    ('concepts', is_frequent(),
        "unknown_count || ' of ' || total_count || ' diagnoses have no ICD code, and the design '
        || 'lists only ICD codes for ' || example || '. Add its concepts, under `omop`.'"),
    ('truncations', is_frequent(share=0.25),
        "unknown_count || ' rows have the bare category ' || example || ', of which the design '
        || 'lists only subcategories. List the category, or get the full codes.'"),
    ('settings', 'unknown_count > 9',
        "unknown_count || ' rows have a setting such as ' || example || ', which would count as '
        || 'outpatient. Recode each as inpatient, emergency or outpatient.'")
]) }}
