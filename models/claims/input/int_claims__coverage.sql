{{ config(materialized='view') }}

-- depends_on: {{ ref('int_claims__inputs') }}
with layouts as ({{ union_layouts('coverage') }})

{% set pharmacy = '^(all|both|p)$|pharm|drug|rx|part.?d' %}
{% set medical = '^(all|both|m|med|h)$|medical|hosp|patient|physician|part.?[ab]' %}
select
    patient_id,
    case
        when coalesce(end_date, start_date) >= start_date and year(start_date) > 1
            then {{ to_day_number('start_date') }}
    end as start_day,
    {{ to_day_number('end_date') }} as end_day,
    coalesce({{ matches_pattern('benefit', pharmacy) }}, true) as is_pharmacy,
    coalesce({{ matches_pattern('benefit', medical) }}, true) as is_medical
from layouts
