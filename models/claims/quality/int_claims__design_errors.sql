{{ config(materialized='ephemeral') }}

-- The parts of the design that this extract can't support.
{% set codes, lists = ref('int_claims__codes'), source('evimart', 'lists') %}
with available as (
    select kind from {{ codes }}
    union
    select kind from {{ source('evimart', 'origins') }}
    where is_present and kind <> 'measurement'
    {% for kind, table, condition in [
        ('measurement', codes, 'value_count > 0'),
        ('setting', codes, 'has_settings'),
        ('death', ref('int_claims__patients'), 'death_day is not null'),
        ('cost', '(' ~ union_layouts('costs') ~ ')', 'amount is not null')
    ] %}
        union
        select '{{ kind }}' as kind from {{ table }} as evidence
        where evidence.{{ condition }}
    {% endfor %}
),

matches as (
    select
        code_matches.*,
        codes.unit
    from {{ ref('int_claims__code_matches') }} as code_matches
    inner join {{ codes }} as codes on code_matches.code_key = codes.code_key
),

units as (
    select
        lists.label,
        lists.unit,
        {{ join_distinct_text('matches.unit', ', ') }} as all_units,
        count(distinct {{ normalize_unit('matches.unit') }}) as unit_count,
        min(matches.unit) filter (where matches.factor is null) as unknown_unit,
        bool_or(matches.unit is null and matches.factor is null)
        and bool_or(abs(matches.factor - 1) > 1e-9) as is_ambiguous
    from matches
    inner join {{ lists }} as lists on matches.list_key = lists.list_key
    where lists.reads_values
    group by lists.list_key, lists.label, lists.unit
),

unmatched as (
    select
        lists.label,
        lists.role,
        terms.term_kind,
        terms.term
    from {{ source('evimart', 'terms') }} as terms
    inner join {{ lists }} as lists on terms.list_key = lists.list_key
    where terms.list_key not in (select matches.list_key from matches)
),

extract_facts as (
    select
        sum(claim_count) filter (where is_nameless)
        > sum(claim_count) filter (where kind = 'fill') / 2 as has_mostly_drug_codes,
        count(concept_id) > 0 as has_concepts,
        (select count(*) from {{ source('evimart_omop', 'concept_ancestor') }}) > 0 as has_ancestry,
        count(*) > 0 as has_claims
    from {{ codes }}
),

imported as (
    select
        lists.label,
        concepts.includes_descendants
    from {{ source('evimart', 'concepts') }} as concepts
    inner join {{ lists }} as lists on concepts.list_key = lists.list_key
    where concepts.is_imported
)

select
    cast(null as string) as check_name,
    requirements.requirement as message
from {{ source('evimart', 'requirements') }} as requirements
left join available on requirements.kind = available.kind
cross join extract_facts
where extract_facts.has_claims
group by requirements.requirement
having count(available.kind) = 0

{% for table, is_error, message in [
    ('units', 'unit is not null and unknown_unit is not null',
        "'the unit ' || unknown_unit || ' has no conversion to ' || unit
        || '. Give its factor under `conversions`.'"),
    ('units', 'unit is null and unit_count > 1',
        "'the values are in several units (' || all_units || '). Set `unit`.'"),
    ('units', 'is_ambiguous',
        "'some values have no unit, and others have ' || all_units
        || '. Give the factor for those with none as `conversions: {none: 1}`.'"),
    ('unmatched', "term_kind = 'cohort'", "'the table cohort has no cohort_definition_id ' || term"),
    ('unmatched', "term_kind = 'name' and role in ('criterion', 'outcome') and has_mostly_drug_codes",
        "'most drugs are codes without names, and none matches. Add these drugs to `drug_map`.'"),
    ('imported', 'not has_concepts', "'a concept set needs `layout: omop`, with concept ids.'"),
    ('imported', 'has_concepts and includes_descendants and not has_ancestry',
        "'its concept set includes descendants, so the extract needs concept_ancestor.'")
] %}
    union all
    select
        cast(null as string) as check_name,
        {{ table }}.label || ': ' || {{ message }} as message
    from {{ table }}
    cross join extract_facts
    where extract_facts.has_claims and {{ is_error }}
{% endfor %}
