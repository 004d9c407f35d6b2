-- A study drug is a code list too.
{% set codes = ref('int_claims__codes') %}
with drug_names as (
    select
        code_key,
        {{ normalize_words('drug_name') }} as drug_name
    from {{ codes }}
    where drug_name is not null
),

list_terms as (
    select
        list_key,
        term_kind,
        case term_kind
            when 'name' then split_part({{ normalize_words('term') }}, ' ', 1)
            when 'number' then {{ normalize_drug_code('term') }}
            else term
        end as term,
        case when term_kind = 'name' then {{ normalize_words('term') }} end as phrase
    from {{ source('evimart', 'terms') }}
),

code_concepts as (
    {% for column in ('concept_id', 'source_concept_id') %}
        select
            code_key,
            {{ column }} as concept_id,
            case when not is_unverified then code_system end as verified_system
        from {{ codes }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

matches as (
    select
        code_terms.code_key,
        list_terms.list_key
    from {{ ref('int_claims__code_terms') }} as code_terms
    inner join list_terms
        on code_terms.term_kind = list_terms.term_kind and code_terms.term = list_terms.term
    left join drug_names on code_terms.code_key = drug_names.code_key
    where
        list_terms.phrase is null or {{ has_phrase('drug_names.drug_name', 'list_terms.phrase') }}
    union
    -- Where the vocabulary confirms a claim's ICD code, a list's codes of that revision decide.
    select
        code_concepts.code_key,
        list_concepts.list_key
    from code_concepts
    inner join {{ ref('int_claims__list_concepts') }} as list_concepts
        on code_concepts.concept_id = list_concepts.concept_id
    where not exists (
        select 1 from list_terms
        where
            list_terms.list_key = list_concepts.list_key
            and list_terms.term_kind = code_concepts.verified_system
    )
),

ignored as (
    select distinct drug_names.code_key
    from drug_names
    inner join {{ source('evimart', 'phrases') }} as phrases
        on {{ has_phrase('drug_names.drug_name', normalize_words('phrases.phrase')) }}
    where phrases.role = 'ignored_name'
)

{% set is_in_setting = 'coalesce(' ~ has_phrase('lists.settings', 'codes.setting') ~ ', true)' %}
select
    matches.code_key,
    matches.list_key,
    case
        when lists.role = 'drug' and ignored.code_key is not null then 'ignored_drug'
        else lists.role
    end as role,
    lists.min_days,
    lists.is_admission,
    lists.reads_values,
    not {{ is_in_setting }} as needs_stay,
    conversions.factor,
    conversions.addend
from matches
inner join {{ source('evimart', 'lists') }} as lists on matches.list_key = lists.list_key
inner join {{ codes }} as codes on matches.code_key = codes.code_key
left join ignored on matches.code_key = ignored.code_key
left join {{ source('evimart', 'unit_conversions') }} as conversions
    on
        matches.list_key = conversions.list_key
        and coalesce({{ normalize_unit('codes.unit') }}, 'none') = conversions.unit
where
    (codes.is_primary or not lists.is_primary_only)
    and (codes.value_count > 0 or not lists.reads_values)
    and (
        {{ is_in_setting }}
        -- Where a table has no settings, a claim is inpatient if it falls within a stay.
        or (
            lists.role in ('criterion', 'outcome') and not codes.has_settings
            and {{ has_phrase('lists.settings', "'inpatient'") }}
        )
    )
