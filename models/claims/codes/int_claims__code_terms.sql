{{ config(materialized='ephemeral') }}

-- The terms by which a list could name each code: its prefixes, its words, itself, its kind.
{% set codes = ref('int_claims__codes') %}
-- An OMOP diagnosis with no ICD code takes those that map to its concept and to no other.
with mapped_codes as (
    select
        min(concept_id) as concept_id,
        code_system,
        code
    from ({{ select_icd_mappings() }}) as mappings
    group by vocabulary_id, code_system, code
    having count(*) = 1
),

prefixed as (
    select
        code_key,
        coalesce(code_system, 'procedure_prefix') as term_kind,
        code
    from {{ codes }}
    where code_system is not null or kind = 'procedure'
    union all
    select
        codes.code_key,
        mapped_codes.code_system as term_kind,
        mapped_codes.code
    from {{ codes }} as codes
    inner join mapped_codes on codes.concept_id = mapped_codes.concept_id
    where codes.source_kind in ('diagnosis', 'observation') and codes.code_system is null
)

select
    prefixed.code_key,
    prefixed.term_kind,
    substr(prefixed.code, 1, cast(sizes.size as int)) as term
from prefixed
cross join range(1, 8) as sizes (size)
where sizes.size <= length(prefixed.code)

{# OMOP puts the HCPCS codes of administered drugs in drug_exposure. #}
{% set is_hcpcs_drug = "kind = 'fill' and " ~ matches_pattern('code', '^[A-Z][0-9]{4}$') %}
{% set is_test = "source_kind in ('measurement', 'observation')" %}
{% for term_kind, term, condition in [
    ('procedure', 'code', "kind = 'procedure' or " ~ is_hcpcs_drug),
    ('number', 'code', "kind = 'fill' and not is_named"),
    ('cohort', 'code', "kind = 'cohort'"),
    ('measurement', 'code', is_test),
    ('measurement', 'concept_code', is_test),
    ('kind', 'kind', 'true'),
    ('name', explode_words(normalize_words('drug_name')), 'drug_name is not null')
] %}
    union all
    select
        code_key,
        '{{ term_kind }}' as term_kind,
        {{ term }} as term
    from {{ codes }}
    where {{ condition }}
{% endfor %}
