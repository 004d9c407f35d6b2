{{ config(materialized='view') }}

{% if var('cohort', 'build') == 'none' %}
    select null as variable  -- a patient table has no claims models
{% else %}
    with nonzero_values as (
        select
            variable,
            list(member_index) as member_indices,
            list(value) as member_values
        from {{ ref('int_cohort__covariates') }}
        group by variable
    )

    select
        definitions.variable,
        definitions.label,
        definitions.family,
        nonzero_values.member_indices,
        nonzero_values.member_values
    from {{ ref('int_cohort__covariate_definitions') }} as definitions
    left join nonzero_values on definitions.variable = nonzero_values.variable
{% endif %}
