{{ config(tags='handoff') }}

-- Drug names that were not taken for a study drug, but may be one: misspelt, cut short, run into
-- another word, or left out by the design's `ignore_names`.
{% set is_prefix -%}
    (instr(seen.word, spellings.word) = 1
    or (length(seen.word) >= 6 and instr(spellings.word, seen.word) = 1))
{%- endset %}
with unmatched as (
    select
        code_key,
        drug_name,
        claim_count
    from ({{ select_marked_codes() }}) as codes
    where drug_name is not null and not is_study_drug
),

name_words as (
    select
        code_key,
        {{ explode_words(normalize_words('drug_name')) }} as word
    from unmatched
),

spellings as (
    select
        drugs.drug,
        {{ normalize_words('terms.term') }} as word
    from {{ source('evimart', 'terms') }} as terms
    inner join {{ source('evimart', 'drugs') }} as drugs on terms.list_key = drugs.drug_key
    where terms.term_kind = 'name'
),

similar_words as (
    select
        seen.word,
        spellings.drug,
        {{ is_prefix }} as is_partial
    from (
        select distinct word from name_words
        where length(word) >= 5
    ) as seen
    inner join spellings on substr(seen.word, 1, 1) = substr(spellings.word, 1, 1)
    where
        levenshtein(seen.word, spellings.word)
        <= case when length(spellings.word) > 8 then 2 else 1 end
        or {{ is_prefix }}
),

similar_codes as (
    select
        name_words.code_key,
        similar_words.drug,
        similar_words.is_partial,
        false as is_ignored
    from name_words
    inner join similar_words on name_words.word = similar_words.word
    union all
    select
        code_matches.code_key,
        drugs.drug,
        false as is_partial,
        true as is_ignored
    from {{ ref('int_claims__code_matches') }} as code_matches
    inner join {{ source('evimart', 'drugs') }} as drugs on code_matches.list_key = drugs.drug_key
    where code_matches.role = 'ignored_drug'
),

by_code as (
    select
        code_key,
        min(drug) as drug,
        bool_or(is_partial) as is_partial,
        bool_or(is_ignored) as is_ignored
    from similar_codes
    group by code_key
)

select
    unmatched.drug_name,
    min(by_code.drug) as looks_like,
    bool_or(by_code.is_ignored) as is_ignored,
    bool_or(by_code.is_partial) as is_partial,
    cast(sum(unmatched.claim_count) as bigint) as row_count
from unmatched
inner join by_code on unmatched.code_key = by_code.code_key
group by unmatched.drug_name
