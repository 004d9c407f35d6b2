-- A pharmacy is stable when it has a claim in enough of the calendar months in which any has one.
{% set claim_date = from_day_number('claim_day') %}
with pharmacy_months as (
    select distinct
        pharmacy_id,
        year({{ claim_date }}) * 12 + month({{ claim_date }}) as month_number
    from {{ ref('int_claims__claims') }}
    where kind = 'fill' and pharmacy_id is not null and claim_day is not null
),

period as (
    select count(distinct month_number) as months from pharmacy_months
)

select pharmacy_months.pharmacy_id
from pharmacy_months
cross join period
cross join {{ ref('int_claims__rules') }} as rules
group by pharmacy_months.pharmacy_id, period.months, rules.pharmacy_stability
having {{ reaches_share('count(*)', 'period.months', 'rules.pharmacy_stability') }}
