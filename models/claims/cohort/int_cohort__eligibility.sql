-- The first rule on eligible months that each remaining candidate fails. Months are twelfths of 365
-- days, counted from day 0. With coverage, a month is eligible when its middle day is covered;
-- without, when it has a claim (a fill, for pharmacy). The earliest month is bit 0 of a mask.
{% set one = 'cast(1 as bigint)' %}
with candidates as (
    select
        candidates.patient_key,
        candidates.patient_id,
        candidates.index_day,
        rules.has_coverage,
        rules.months_before,
        rules.months_after,
        rules.eligible_share,
        rules.pharmacy_months_before,
        rules.pharmacy_every_months
    from {{ ref('int_cohort__candidates') }} as candidates
    cross join {{ ref('int_claims__rules') }} as rules
    where
        candidates.failed_rule is null
        and rules.eligible_share + rules.pharmacy_months_before + rules.pharmacy_every_months > 0
),

-- Each period or claim as the first and last month that it makes eligible.
month_ranges as (
    select
        candidates.patient_key,
        candidates.index_day,
        periods.benefit = 'pharmacy' as is_pharmacy,
        ceil((periods.start_day - candidates.index_day) * 12 / 365e0 - 0.5) as first_month,
        ceil((periods.end_day + 1 - candidates.index_day) * 12 / 365e0 - 0.5) - 1 as last_month,
        candidates.months_before,
        candidates.months_after
    from candidates
    inner join
        {{ ref('int_cohort__observation_periods') }} as periods
        on candidates.patient_key = periods.patient_key
    where candidates.has_coverage and periods.benefit <> 'medical'

    union all

    select
        candidates.patient_key,
        candidates.index_day,
        claims.kind = 'fill' as is_pharmacy,
        floor((claims.claim_day - candidates.index_day) * 12 / 365e0) as first_month,
        floor((claims.claim_day - candidates.index_day) * 12 / 365e0) as last_month,
        candidates.months_before,
        candidates.months_after
    from candidates
    inner join {{ ref('int_claims__claims') }} as claims
        on candidates.patient_id = claims.patient_id
    where not candidates.has_coverage and not claims.is_reversal and claims.kind <> 'cohort'
),

masks as (
    {% set bits -%}
        ({{ one }} << cast(least(last_month + 1, months_after) + months_before as int))
        - ({{ one }} << cast(greatest(first_month + months_before, 0) as int))
    {%- endset %}
    select
        patient_key,
        index_day,
        bit_or({{ bits }}) as any_months,
        bit_or({{ bits }}) filter (where is_pharmacy) as pharmacy_months
    from month_ranges
    where first_month < months_after and last_month >= -months_before
    group by patient_key, index_day
),

-- The months of each whole quarter, counting from day 0.
quarters as (
    select (({{ one }} << rules.pharmacy_every_months) - 1) << cast(starts.bit as int) as months
    from {{ ref('int_claims__rules') }} as rules
    cross join range(0, 60) as starts (bit)
    where
        (starts.bit - rules.months_before) % nullif(rules.pharmacy_every_months, 0) = 0
        and starts.bit + rules.pharmacy_every_months <= rules.months_before + rules.months_after
),

masked as (
    select
        candidates.*,
        coalesce(masks.any_months, 0) as any_months,
        coalesce(masks.pharmacy_months, 0) as pharmacy_months,
        ({{ one }} << candidates.months_before) - 1 as earlier_months
    from candidates
    left join masks
        on candidates.patient_key = masks.patient_key and candidates.index_day = masks.index_day
),

masks_with_gaps as (
    select distinct masked.pharmacy_months
    from masked
    inner join quarters on (masked.pharmacy_months & quarters.months) = 0
)

{% set earlier = 'bit_count(masked.any_months & masked.earlier_months)' %}
{% set later = 'bit_count(masked.any_months >> masked.months_before)' %}
select
    masked.patient_key,
    masked.index_day,
    case
        when
            bit_count(masked.pharmacy_months & masked.earlier_months)
            < masked.pharmacy_months_before
            then 'pharmacy_months'
        when not (
            {{ reaches_share(earlier, 'masked.months_before', 'masked.eligible_share') }}
            and {{ reaches_share(later, 'masked.months_after', 'masked.eligible_share') }}
        ) then 'months'
        when masks_with_gaps.pharmacy_months is not null then 'pharmacy_quarters'
    end as failed_rule
from masked
left join masks_with_gaps on masked.pharmacy_months = masks_with_gaps.pharmacy_months
