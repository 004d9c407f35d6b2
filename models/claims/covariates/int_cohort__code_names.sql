{{ config(materialized='ephemeral') }}

-- The user's list comes before the vocabulary. Only ICD categories and whole procedures need names.
select
    code_group,
    min_by(name, priority || name) as name
from (
    select
        systems.prefix || {{ normalize_code('code_names.code') }} as code_group,
        code_names.name,
        case when code_names.code_system is null then 'b' else 'a' end as priority
    from {{ source('evimart', 'code_names') }} as code_names
    cross join (values ('icd9 '), ('icd10 '), ('')) as systems (prefix)
    where
        coalesce(
            systems.prefix = case
                when {{ matches_pattern('lower(code_names.code_system)', 'pcs|proc|cpt') }} then ''
                when code_names.code_system like '%10%' then 'icd10 '
                when code_names.code_system like '%9%' then 'icd9 '
            end,
            true
        )
    union all
    select
        case
            when vocabulary_id = 'ICD9CM' then 'icd9 '
            when vocabulary_id in ('ICD10CM', 'ICD10') then 'icd10 '
            else ''
        end || replace(concept_code, '.', '') as code_group,
        concept_name as name,
        'c' as priority
    from {{ source('evimart_omop', 'concept') }}
    where
        vocabulary_id in ('CPT4', 'HCPCS', 'ICD10PCS')
        or (vocabulary_id in ('ICD9CM', 'ICD10CM', 'ICD10') and instr(concept_code, '.') = 0)
) as candidates
where name is not null
group by code_group
