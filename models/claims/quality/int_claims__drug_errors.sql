{{ config(materialized='ephemeral') }}

-- Fills that may be of a study drug and match none, so that its users would pass for new ones.
with codes as (
    select * from ({{ select_marked_codes() }}) as marked
    where kind = 'fill'
),

-- A map or a design that gives drug codes shows that the user knows of them.
nameless as (
    select
        'fill' as kind,
        sum(claim_count) as total_count,
        sum(claim_count) filter (where is_nameless) as unknown_count
    from codes
    where concept_id is null
    having not bool_or(is_named or (is_nameless and is_study_drug))
),

matched_drugs as (
    select drugs.drug
    from {{ source('evimart', 'drugs') }} as drugs
    inner join {{ ref('int_claims__code_matches') }} as code_matches
        on drugs.drug_key = code_matches.list_key
),

-- A name one letter away can be another drug, so it counts only if the study drug has no fill.
similar_names as (
    select
        'fill' as kind,
        (select sum(codes.claim_count) filter (where codes.is_study_drug) from codes)
            as total_count,
        sum(row_count) as unknown_count,
        min(drug_name || ', which looks like ' || looks_like) as example
    from {{ ref('int_claims__unmatched_drugs') }}
    where
        not is_ignored
        and (is_partial or looks_like not in (select matched_drugs.drug from matched_drugs))
)

{{ select_table_errors('readable_codes', [
    ('nameless', is_frequent(),
        "unknown_count || ' of ' || total_count || ' drugs are blank or are codes, such as NDCs, '
        || 'and may be study drugs. Set `drug_map` to a table with the columns code and drug.'"),
    ('similar_names', is_frequent(),
        "unknown_count || ' rows match no study drug, with a name such as ' || example
        || '. Correct the design, or add the name to the `names` of that drug.'")
]) }}
