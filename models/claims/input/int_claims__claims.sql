{{ config(materialized='view') }}

-- depends_on: {{ ref('int_claims__inputs') }}
{{ union_layouts('claims') }}
