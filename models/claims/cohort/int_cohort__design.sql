{{ config(materialized='view', tags='handoff') }}

select
    name,
    treated_label,
    comparator_label,
    follow_up,
    has_deaths
from {{ ref('int_claims__rules') }}
