{{ config(materialized='ephemeral') }}

-- Each distinct coding of a claim, with what the OMOP vocabulary says of it.
with counted as (
    select
        claims.code_key,
        any_value(claims.kind) as source_kind,
        {{ strip_float_suffix(trim_code('any_value(claims.code)')) }} as source_value,
        {% for column in [
            'code_system', 'concept_id', 'source_concept_id', 'setting', 'is_primary', 'is_order',
            'unit', 'is_icd9_era'
        ] %}
            any_value(claims.{{ column }}) as {{ column }},
        {% endfor %}
        count(*) as claim_count,
        count(claims.value) as value_count,
        count(*) filter (where abs(claims.days_supply) >= 1) as supplied_count,
        count(*) filter (
            where claims.kind = 'fill' and abs(claims.days_supply) > rules.max_supply_days
        ) as oversupplied_count
    from {{ ref('int_claims__claims') }} as claims
    cross join {{ source('evimart', 'rules') }} as rules
    group by claims.code_key
),

concepts as (
    select
        concept_id,
        min(concept_name) as concept_name,
        min(vocabulary_id) as vocabulary_id,
        min(concept_code) as concept_code
    from {{ source('evimart_omop', 'concept') }}
    where
        concept_id in (
            select counted.concept_id from counted
            union all
            select counted.source_concept_id from counted
        )
    group by concept_id
),

described as (
    select
        counted.*,
        standard.concept_name,
        standard.concept_code,
        original.vocabulary_id,
        upper(coalesce(original.concept_code, counted.source_value)) as source_code
    from counted
    left join concepts as standard on counted.concept_id = standard.concept_id
    left join concepts as original on counted.source_concept_id = original.concept_id
)

-- OMOP puts many billed codes in other tables than their kind's. The source vocabulary restores
-- the kind or, without it, the shape of the code and the ranges that each table receives.
select
    *,
    case
        when source_kind in ('fill', 'stay', 'visit', 'cohort') then source_kind
        when vocabulary_id in ('CPT4', 'HCPCS', 'ICD9Proc', 'ICD10PCS') then 'procedure'
        when vocabulary_id in ('ICD9CM', 'ICD10CM', 'ICD10') then 'diagnosis'
        when source_kind in ('diagnosis', 'procedure') then source_kind
        when vocabulary_id is not null then 'observation'
        when {{ matches_pattern('source_code', '^([0389][0-9]{4}|[0-9]{4}[FMTU])$') }}
            then 'procedure'
        when {{ matches_pattern('source_code', '^[A-DG-QS][0-9]{4}$') }} then 'procedure'
        when source_kind = 'device' and {{ matches_pattern('source_code', '^[A-Z][0-9]{4}$') }}
            then 'procedure'
        when
            source_kind <> 'device' and {{ matches_pattern(
                'source_code', '^([EV]?[0-9]{3}|[A-Z][0-9]{2})([.]?[0-9][A-Z0-9]{0,3})?$'
            ) }}
            and (source_kind = 'observation' or {{ matches_pattern('source_code', '^(79|[RVZ])') }})
            and not {{ matches_pattern('source_code', '^[0-9]{6}') }}
            then 'diagnosis'
        else 'observation'
    end as kind
from described
