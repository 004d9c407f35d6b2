{{ config(materialized='view', tags='handoff') }}

-- depends_on: {{ ref('int_claims__inputs') }}
select
    outcome_key,
    outcome,
    role,
    kind,
    measure,
    label,
    first_day,
    horizon,
    benefit,
    includes_death
from {{ source('evimart', 'outcomes') }}
