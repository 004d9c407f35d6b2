{{ config(materialized='view') }}

-- depends_on: {{ ref('int_claims__inputs') }}
with layouts as ({{ union_layouts('enrolments') }})

select
    patient_id,
    {{ to_day_number('start_date') }} as start_day,
    state,
    payer,
    -- A ZIP code saved as a number has lost its leading zero.
    case
        when {{ matches_pattern('zip', '^([0-9]{4}|[0-9]{8})$') }} then '0'
        when {{ matches_pattern('zip', '^[0-9]') }} then substr(zip, 1, 1)
    end as zip_digit
from layouts
