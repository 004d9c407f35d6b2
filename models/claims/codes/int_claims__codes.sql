{% set with_modifiers = '^[A-Z0-9][0-9]{3}[0-9FMTU]([-,: ]+[A-Z0-9]{2})+$' %}
{% set inpatient = '^(ip|i|ipd|inpt?|21|9201|hospital)$|in.?pat' %}
{% set emergency = '^(er|ed|e|23|9203)$|emerg' %}
{% set outpatient -%}
    ^(opd?|o|av|gp|[0-9]*)$|^out|out.?pat|office|clinic|ambul|home|tele|lab|urgent|physician|profes|other
{%- endset %}
{% set any_setting = [inpatient, emergency, outpatient] | join('|') %}
-- A drug code with several rows in the map is a combination of their drugs.
with mapped as (
    select
        {{ normalize_drug_code(strip_float_suffix('code')) }} as drug_code,
        {{ join_distinct_text('drug', ' / ') }} as drug
    from {{ source('evimart', 'drug_map') }}
    group by all
),

normalized as (
    select
        *,
        case when kind = 'fill' then {{ normalize_drug_code('source_value') }} end as drug_code,
        lower(coalesce(vocabulary_id, code_system, '')) as stated_system,
        -- An OMOP source value with no source concept can be a local code that resembles ICD.
        concept_id is not null and vocabulary_id is null as is_unverified,
        -- A spreadsheet turns the diagnosis 038.9 into 38.9, which must not be read as 389.
        case
            when kind = 'diagnosis' and {{ matches_pattern('source_code', '^[0-9]{1,2}[.]') }}
                then repeat('0', 4 - instr(source_code, '.')) || {{ normalize_code('source_code') }}
            when kind = 'procedure' and {{ matches_pattern('source_code', with_modifiers) }}
                then substr(source_code, 1, 5)
            else {{ normalize_code('source_code') }}
        end as bare_code,
        case
            when kind = 'stay' then 'inpatient'
            when {{ matches_pattern('lower(setting)', inpatient) }} then 'inpatient'
            when {{ matches_pattern('lower(setting)', emergency) }} then 'emergency'
            else 'outpatient'
        end as setting_name
    from {{ ref('int_claims__source_codes') }}
),

-- The vocabulary maps other ICD codes to these claims' concepts, but not their source values.
contradicted as (
    select normalized.code_key
    from normalized
    inner join ({{ select_icd_mappings() }}) as mappings
        on normalized.concept_id = mappings.concept_id
    where normalized.is_unverified
    group by normalized.code_key
    having not bool_or(mappings.code = normalized.bare_code)
)

{% set icd_pattern = '^([EV]?[0-9]{1,3}|[A-Z][0-9][A-Z0-9])([.]?[A-Z0-9]{1,4})?$' %}
select
    codes.code_key,
    codes.source_kind,
    codes.kind,
    codes.concept_id,
    codes.source_concept_id,
    codes.concept_name,
    {{ normalize_code('codes.concept_code') }} as concept_code,
    codes.claim_count,
    codes.value_count,
    codes.supplied_count,
    codes.oversupplied_count,
    codes.is_unverified,
    codes.unit,
    codes.source_code,
    coalesce(codes.is_order, false) as is_order,
    coalesce(codes.drug_code, nullif(codes.bare_code, '')) as code,
    case
        when codes.kind = 'fill' then coalesce(mapped.drug, codes.concept_name, codes.source_value)
    end as drug_name,
    coalesce(mapped.drug, codes.concept_name) is not null as is_named,
    codes.kind = 'fill' and mapped.drug is null and codes.concept_name is null
    and not coalesce({{ matches_pattern('codes.source_value', '\\p{L}{3}') }}, false)
        as is_nameless,
    case
        when codes.kind <> 'diagnosis' or contradicted.code_key is not null then null
        -- A stated revision is wrong if none of its codes starts as this one does.
        {% for system, stated, start in [
            ('icd10', '10|^0$', '^[A-Z][0-9]'), ('icd9', '9', '^[EV]?[0-9]')
        ] %}
            when
                {{ matches_pattern('codes.stated_system', stated) }}
                and {{ matches_pattern('codes.bare_code', start) }}
                then '{{ system }}'
        {% endfor %}
        when codes.vocabulary_id is not null or codes.stated_system like '%snomed%' then null
        when codes.is_unverified and not {{ matches_pattern('codes.source_code', icd_pattern) }}
            then null
        when
            codes.is_unverified and not codes.is_icd9_era
            and {{ matches_pattern('codes.source_code', '^[0-9]+$') }}
            then null
        when {{ matches_pattern('codes.bare_code', '^[0-9]{3,5}$') }} then 'icd9'
        -- Both systems have E and V codes. The United States changed over on 1 October 2015.
        when
            codes.is_icd9_era
            and {{ matches_pattern('codes.bare_code', '^(V[0-9]|E[89][0-9]|E0[0-3][0-9])[0-9]+$') }}
            then 'icd9'
        when {{ matches_pattern('codes.bare_code', '^[A-Z][0-9][A-Z0-9]{1,5}$') }} then 'icd10'
    end as code_system,
    codes.setting_name as setting,
    case when not {{ matches_pattern('lower(codes.setting)', any_setting) }} then codes.setting end
        as unknown_setting,
    bool_or(codes.setting is not null) over (partition by codes.source_kind) as has_settings,
    -- A diagnosis of unknown position counts as primary if none in its setting is marked so.
    codes.kind <> 'diagnosis' or coalesce(
        codes.is_primary,
        not bool_or(codes.is_primary) over (partition by codes.setting_name),
        true
    ) as is_primary
from normalized as codes
left join mapped on codes.drug_code = mapped.drug_code
left join contradicted on codes.code_key = contradicted.code_key
