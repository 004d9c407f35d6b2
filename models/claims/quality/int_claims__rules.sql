with checked as (
    {{ raise_errors([
        ref('int_claims__errors'), ref('int_claims__id_errors'), ref('int_claims__code_errors'),
        ref('int_claims__drug_errors'), ref('int_claims__synonym_errors'),
        ref('int_claims__date_errors'), ref('int_claims__design_errors')
    ]) }}
),

-- Any one row will do, and stopping at it saves a scan.
{% for column in ('pharmacy_id', 'specialty') %}
    first_{{ column }} as (
        select {{ column }} from {{ ref('int_claims__claims') }}
        where kind = 'fill' and {{ column }} is not null
        limit 1  -- noqa: AM09
    ),
{% endfor %}

coverage as (
    select count(*) > 0 as has_coverage from {{ ref('int_claims__activity') }}
    where is_known and kind = 'coverage'
),

deaths as (
    select count(death_day) > 0 as has_deaths from {{ ref('int_claims__patients') }}
)

{% set data_start, data_end = to_day_number('rules.data_start'), to_day_number('rules.data_end') %}
select
    rules.*,  -- noqa: AM04
    checked.is_valid,
    coverage.has_coverage,
    deaths.has_deaths,
    coalesce({{ data_start }}, starts.start_day) as data_start_day,
    coalesce({{ data_end }}, least(cuts.end_day, ends.end_day)) as data_end_day,
    {% for benefit in ('medical', 'pharmacy') %}
        coalesce({{ data_end }}, least(cuts.end_day, ends.end_day, ends.{{ benefit }}_end_day))
            as {{ benefit }}_end_day,
        coalesce({{ data_start }}, greatest(starts.start_day, starts.{{ benefit }}_start_day))
            as {{ benefit }}_start_day,
    {% endfor %}
    (select count(*) from first_pharmacy_id) > 0 as has_pharmacy_id,
    (select count(*) from first_specialty) > 0 as has_specialty
from {{ source('evimart', 'rules') }} as rules
cross join checked
cross join coverage
cross join deaths
cross join {{ ref('int_claims__start_days') }} as starts
cross join {{ ref('int_claims__end_cluster') }} as cuts
cross join {{ ref('int_claims__end_days') }} as ends
