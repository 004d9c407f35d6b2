{{ config(materialized='view', tags='handoff') }}

-- Long and sparse: an absent row is 0, and a null value is missing.
{% set is_kept -%}
    variable in (select kept.variable from {{ ref('int_cohort__covariate_definitions') }} as kept)
{%- endset %}
with listed as (
    select distinct
        variable_key,
        variable
    from {{ ref('int_cohort__covariate_codes') }}
    where {{ is_kept }}
)

select
    code_values.member_index,
    listed.variable,
    code_values.value
from {{ ref('int_cohort__code_covariates') }} as code_values
inner join listed on code_values.variable_key = listed.variable_key
{% for table in (ref('int_cohort__drug_covariates'), ref('int_cohort__summary_covariates')) %}
    union all
    select
        member_index,
        variable,
        value
    from {{ table }}
{% endfor %}
union all
select
    member_index,
    variable,
    1e0 as value
from {{ ref('int_cohort__category_covariates') }}
where {{ is_kept }}
