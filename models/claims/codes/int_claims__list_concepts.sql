{{ config(materialized='ephemeral') }}

-- A list has the concepts of its included items, less those of its excluded items.
with descendants as (
    select
        list_key,
        concept_id,
        is_excluded,
        includes_mapped
    from {{ source('evimart', 'concepts') }}
    union all
    select
        items.list_key,
        ancestry.descendant_concept_id as concept_id,
        items.is_excluded,
        items.includes_mapped
    from {{ source('evimart', 'concepts') }} as items
    inner join {{ source('evimart_omop', 'concept_ancestor') }} as ancestry
        on items.concept_id = ancestry.ancestor_concept_id
    where items.includes_descendants
),

with_mapped as (
    select
        list_key,
        concept_id,
        is_excluded
    from descendants
    union all
    select
        descendants.list_key,
        mappings.concept_id_1 as concept_id,
        descendants.is_excluded
    from descendants
    inner join {{ source('evimart_omop', 'concept_relationship') }} as mappings
        on descendants.concept_id = mappings.concept_id_2
    where
        descendants.includes_mapped
        and mappings.relationship_id = 'Maps to'
        and mappings.invalid_reason is null
)

select
    list_key,
    concept_id
from with_mapped
group by list_key, concept_id
having not bool_or(is_excluded)
