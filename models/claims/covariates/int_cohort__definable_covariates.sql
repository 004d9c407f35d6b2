{{ config(materialized='ephemeral') }}

-- A required covariate can be defined if its list or family is in the design and the extract has
-- claims that are coded in the same way, such as `any_diagnosis_icd10_`, or levels of its category.
{% set scheme = '^((any|ever)_[a-z]+_(concept_|icd9_|icd10_)?|index_year_|[a-z]+_).*$' %}
with schemes as (
    select
        {{ get_first_group('variable', scheme) }} as scheme,
        min(family) as family
    from (
        select
            variable,
            family
        from {{ ref('int_cohort__covariate_codes') }}
        where
            variable not in (
                select listed.variable from {{ source('evimart', 'list_variables') }} as listed
            )
        union
        select
            variable,
            category as family
        from {{ ref('int_cohort__category_covariates') }}
    ) as coded
    where exists (select 1 from {{ source('evimart', 'required_variables') }})
    group by all
),

kinds as (
    select distinct kind from {{ ref('int_claims__codes') }}
),

lists_with_data as (
    select list_key from {{ source('evimart', 'concepts') }}
    union
    select terms.list_key
    from {{ source('evimart', 'terms') }} as terms
    inner join kinds
        on kinds.kind = case
            when terms.term_kind = 'kind' then terms.term
            when terms.term_kind = 'name' then 'fill'
            when terms.term_kind like 'icd%' then 'diagnosis'
            else split_part(terms.term_kind, '_', 1)
        end
),

named as (
    select
        variable,
        label,
        family
    from {{ source('evimart', 'list_variables') }}
    where list_key in (select lists_with_data.list_key from lists_with_data)
    union all
    select * from {{ source('evimart', 'labels') }}
)

select
    required.variable,
    coalesce(min(named.label), required.variable) as label,
    min(coalesce(named.family, families.family_label, schemes.family)) as family
from {{ source('evimart', 'required_variables') }} as required
left join named on required.variable = named.variable
left join schemes on {{ get_first_group('required.variable', scheme) }} = schemes.scheme
left join {{ source('evimart', 'families') }} as families on schemes.family = families.family
where named.variable is not null or schemes.scheme is not null
group by required.variable
