{{ config(tags='handoff') }}

-- A plain label for each variable that some patient has. Of a category, the 100 commonest levels.
{% set required -%}
    (select required.variable from {{ source('evimart', 'required_variables') }} as required)
{%- endset %}
with counted as (
    select
        variable_key,
        count(*) as patients
    from {{ ref('int_cohort__code_covariates') }}
    group by variable_key
),

cohort as (
    select count(*) as patients from {{ ref('int_cohort__index_dates') }}
),

seen_levels as (
    select
        variable,
        category,
        min(level) as level,
        count(*) as patients
    from {{ ref('int_cohort__category_covariates') }}
    group by variable, category
    union all
    select
        codes.variable,
        codes.family as category,
        min(codes.label) as level,
        min(counted.patients) as patients
    from {{ ref('int_cohort__covariate_codes') }} as codes
    inner join counted on codes.variable_key = counted.variable_key
    where codes.measure = 'level'
    group by codes.variable, codes.family
),

levels as (
    select
        *,
        row_number() over (partition by category order by patients desc, variable asc)
            as frequency_rank
    from seen_levels
),

computed as (
    select variable from {{ ref('int_cohort__drug_covariates') }}
    union
    select variable from {{ ref('int_cohort__summary_covariates') }}
),

labelled as (
    select
        codes.variable,
        min(codes.label) as label,
        codes.family
    from {{ ref('int_cohort__covariate_codes') }} as codes
    inner join counted on codes.variable_key = counted.variable_key
    cross join cohort
    where
        codes.measure <> 'level'
        and (
            {{ reaches_share('counted.patients', 'cohort.patients', 'codes.min_share') }}
            or codes.variable in {{ required }}
        )
    group by codes.variable, codes.family

    union all

    select labels.* from {{ source('evimart', 'labels') }} as labels
    inner join computed on labels.variable = computed.variable

    union all

    select
        levels.variable,
        coalesce(labels.label, replace(families.level_label, '{}', levels.level)) as label,
        families.family_label as family
    from levels
    inner join {{ source('evimart', 'families') }} as families on levels.category = families.family
    left join {{ source('evimart', 'labels') }} as labels on levels.variable = labels.variable
    where levels.frequency_rank <= 100 or levels.variable in {{ required }}
),

{% set clash = "'A code list reuses the built-in variable name ' || variable || '. Rename it.'" %}
defined as (
    select
        variable,
        case when count(*) > 1 then {{ raise_input_error(clash) }} else min(label) end as label,
        min(family) as family
    from labelled
    group by variable
    union all
    select * from {{ ref('int_cohort__definable_covariates') }}
    where variable not in (select labelled.variable from labelled)
)

-- Two concepts can have one name, but two covariates never have one label.
select
    variable,
    case
        when count(*) over (partition by lower(label)) > 1 then label || ' (' || variable || ')'
        else label
    end as label,
    family
from defined
