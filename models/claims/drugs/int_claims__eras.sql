-- One era of one drug. A fill on day d with supply s covers d to d + s - 1, an early refill is
-- carried forward, and a gap of at most `gap_days` does not end an era.
with paid_fills as (
    select
        fills.*,
        rules.gap_days
    from {{ ref('int_claims__fills') }} as fills
    inner join {{ ref('int_cohort__drug_users') }} as users on fills.patient_key = users.patient_key
    cross join {{ ref('int_claims__rules') }} as rules
    where fills.reversed_day is null and users.failed_rule is null
),

eras as ({{ build_drug_eras('paid_fills', 'patient_key') }})  -- noqa: PRS

select
    patient_key,
    drug_key,
    start_day,
    end_day,
    last_fill_day
from eras
