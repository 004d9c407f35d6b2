-- Scores such as the Charlson index, age in whole years on day 0, the index date as a fractional
-- year, and the latest lab values.
with listed as (
    select distinct
        variable_key,
        variable
    from {{ ref('int_cohort__covariate_codes') }}
    where
        variable in (select weights.member from {{ source('evimart', 'score_weights') }} as weights)
),

-- Within a group, such as mild and severe liver disease, only the heaviest member counts.
weighted as (
    select
        code_values.member_index,
        weights.variable,
        max(weights.weight) as weight
    from {{ ref('int_cohort__code_covariates') }} as code_values
    inner join listed on code_values.variable_key = listed.variable_key
    inner join
        {{ source('evimart', 'score_weights') }} as weights
        on listed.variable = weights.member
    where code_values.variable_key in (select scored.variable_key from listed as scored)
    group by code_values.member_index, weights.variable, weights.weight_group
)

select
    member_index,
    variable,
    sum(weight) as value
from weighted
group by member_index, variable

union all

select
    cohort.member_index,
    'age' as variable,
    1e0 * {{ count_whole_years('patients.birth_date', from_day_number('cohort.index_day')) }}
        as value
from {{ ref('int_cohort__index_dates') }} as cohort
inner join {{ ref('int_cohort__patients') }} as patients
    on cohort.patient_key = patients.patient_key
where {{ has_family("'age'") }}

union all

select
    member_index,
    'index_date_years' as variable,
    1970 + index_day / 365.25e0 as value
from {{ ref('int_cohort__index_dates') }}
where {{ has_family("'index_date'") }}

union all

select
    cohort.member_index,
    labs.variable,
    max_by(events.value, events.event_day) as value
from {{ ref('int_cohort__index_dates') }} as cohort
cross join {{ source('evimart', 'lab_variables') }} as labs
left join {{ ref('int_cohort__events') }} as events
    on
        cohort.patient_key = events.patient_key
        and labs.list_key = events.list_key
        and events.event_day - cohort.index_day between labs.first_day and labs.last_day
group by cohort.member_index, labs.variable
