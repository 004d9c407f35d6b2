-- Each patient with a study drug, and the first of these rules that they fail: a fill from a stable
-- pharmacy, and a fill that is of a specific drug or from a confirming specialty.
with users as (
    select
        fills.patient_key,
        min(fills.fill_day) filter (where fills.is_stable_pharmacy) as stable_day,
        min(fills.fill_day) filter (
            where not drugs.is_nonspecific or fills.is_confirming_prescriber
        ) as specific_day
    from {{ ref('int_claims__fills') }} as fills
    inner join {{ source('evimart', 'drugs') }} as drugs on fills.drug_key = drugs.drug_key
    where fills.reversed_day is null
    group by fills.patient_key
)

{% set needs_stable = 'rules.has_pharmacy_id and rules.pharmacy_stability > 0' %}
{% set needs_specific = '(rules.has_specialty or not rules.needs_specialist)' %}
-- Unless the design looks ahead, day 0 can't precede stable_day or specific_day.
select
    users.patient_key,
    case when {{ needs_stable }} and not rules.look_ahead then users.stable_day end as stable_day,
    case when {{ needs_specific }} and not rules.look_ahead then users.specific_day end
        as specific_day,
    case
        when {{ needs_stable }} and users.stable_day is null then 'stable_pharmacy'
        when {{ needs_specific }} and users.specific_day is null then 'specific_drug'
    end as failed_rule
from users
cross join {{ ref('int_claims__rules') }} as rules
