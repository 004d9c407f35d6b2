{{ config(enabled=var('cohort', 'build') == 'build' and (var.has_var('study') or not var.has_var('search'))) }}

select step
from (
    select
        step,
        patients,
        lag(patients) over (order by step) as before,
        lead(step) over (order by step) is null as is_last
    from {{ ref('int_cohort__attrition') }}
) as steps
where
    patients > before
    or (step = 0 and patients <> (select count(distinct patient_id) from {{ ref('int_claims__patients') }}))
    or (is_last and patients <> (select count(*) from {{ ref('int_cohort__members') }}))
