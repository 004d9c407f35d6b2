{{ config(materialized='ephemeral') }}

-- Fills under a brand name of a drug that the design lists only under other names.
{% set code_matches = ref('int_claims__code_matches') %}
with name_words as (
    select
        code_key,
        claim_count,
        {{ explode_words(normalize_words('drug_name')) }} as word
    from {{ ref('int_claims__codes') }}
    where drug_name is not null
),

missed as (
    select
        unlisted.list_key,
        sum(name_words.claim_count) as claim_count,
        {{ join_distinct_text('name_words.word', ', ') }} as words
    from name_words
    inner join {{ source('evimart', 'unlisted_names') }} as unlisted
        on name_words.word = unlisted.word
    left join {{ code_matches }} as matches
        on name_words.code_key = matches.code_key and unlisted.list_key = matches.list_key
    where matches.code_key is null
    group by unlisted.list_key
),

matched as (
    select
        matches.list_key,
        sum(codes.claim_count) as claim_count
    from {{ code_matches }} as matches
    inner join {{ ref('int_claims__codes') }} as codes on matches.code_key = codes.code_key
    where codes.kind = 'fill'
    group by matches.list_key
),

synonyms as (
    select
        'fill' as kind,
        lists.label,
        missed.words,
        missed.claim_count as unknown_count,
        matched.claim_count as total_count,
        case when lists.role = 'drug' then 'names' else 'drugs' end as design_key
    from missed
    inner join {{ source('evimart', 'lists') }} as lists on missed.list_key = lists.list_key
    left join matched on missed.list_key = matched.list_key
)

{{ select_table_errors('readable_codes', [
    ('synonyms', is_frequent(),
        "unknown_count || ' rows would be missed by ' || label || ', as the design lacks the names '
        || words || '. Add them to its `' || design_key || '`.'")
]) }}
