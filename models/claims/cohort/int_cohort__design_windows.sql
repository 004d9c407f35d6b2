{{ config(materialized='view', tags='handoff') }}

-- depends_on: {{ ref('int_claims__inputs') }}
select
    position,
    kind,
    label,
    start_day,
    end_day
from {{ source('evimart', 'design_windows') }}
