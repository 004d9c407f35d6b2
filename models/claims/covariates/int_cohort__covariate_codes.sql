-- Which codes count toward which variable: the design's lists, and for a code family each ICD
-- category, OMOP concept, procedure code or first word of a drug's name. A specialty, as spelt, is
-- the code of one level of a category.
{% set code_text = "replace(replace(grouped.code_group, 'icd9', 'ICD-9'), 'icd10', 'ICD-10')" %}
with grouped as (
    select
        code_key,
        kind,
        case
            when concept_name is not null then 'concept ' || cast(concept_id as string)
            when code_system is not null
                then code_system || ' ' || substr(code, 1, case
                    when code_system = 'icd9' and code like 'E%' then 4 else 3
                end)
            when kind = 'fill' and not is_nameless
                then split_part({{ normalize_words('drug_name') }}, ' ', 1)
            else coalesce('concept ' || cast(concept_id as string), code)
        end as code_group,
        concept_name
    from ({{ select_marked_codes() }}) as codes
    where not is_study_drug  -- those have a family of their own
),

variables as (
    select
        code_matches.code_key,
        listed.variable,
        listed.label,
        listed.family,
        listed.measure,
        listed.window_days,
        0e0 as min_share
    from {{ ref('int_claims__code_matches') }} as code_matches
    inner join {{ source('evimart', 'list_variables') }} as listed
        on code_matches.list_key = listed.list_key

    union all

    select
        grouped.code_key,
        families.prefix || '_' || grouped.kind || '_' || {{ slugify('grouped.code_group') }}
            as variable,
        case grouped.kind when 'fill' then 'Filled ' else 'Had the ' || grouped.kind || ' ' end
        || coalesce(
            grouped.concept_name,
            names.name || ' (' || {{ code_text }} || ')',
            {{ code_text }}
        ) || ' ' || families.description as label,
        families.family_label as family,
        'any' as measure,
        families.window_days,
        rules.min_share
    from grouped
    inner join {{ source('evimart', 'code_families') }} as families on grouped.kind = families.kind
    left join {{ ref('int_cohort__code_names') }} as names
        on grouped.code_group = names.code_group
    cross join {{ ref('int_claims__rules') }} as rules
    where grouped.code_group is not null

    union all

    select
        {{ hash_columns(['specialties.specialty']) }} as code_key,
        'specialty_' || {{ slugify('specialties.specialty') }} as variable,
        specialties.specialty as label,
        'specialty' as family,
        'level' as measure,
        rules.baseline_days as window_days,
        null as min_share
    from {{ ref('int_claims__specialties') }} as specialties
    cross join {{ ref('int_claims__rules') }} as rules
    where {{ has_family("'specialty'") }}
)

select
    *,
    cast(dense_rank() over (order by variable) as int) as variable_key
from variables
