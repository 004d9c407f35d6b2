{{ config(materialized='ephemeral') }}

-- The day at which the extract was cut out of longer histories, where coverage hides the cut.
-- It shows as a cluster of patients whose last claims fall on most days of one month, with almost
-- no claim beyond it. A cluster is 1,000 patients and a tenth of all, or 50 and a third of all.
with days as ({{ count_patients_by_claim_day('max', 'last_day') }}),

months as (
    select
        *,
        sum(patient_count) over last_month as month_count,
        count(*) over last_month as day_count,
        sum(patient_count) over (order by day desc) - patient_count as later_count,
        sum(patient_count) over () as total_count,
        max(day) over () as latest_day
    from days
    where benefit = 'any'
    window last_month as (order by day range between 29 preceding and current row)
),

cut as (
    select
        max(day) as end_day,
        max(latest_day) as latest_day
    from months
    where
        month_count >= least(greatest(1000, total_count / 10), greatest(50, total_count / 3))
        and day_count >= 20
        and later_count <= total_count / 100
        and patient_count >= month_count / 200  -- not an outlier just outside the cut
)

select max(cut.end_day) as end_day
from cut
inner join {{ ref('int_claims__coverage') }} as coverage
    on coalesce(coverage.end_day, cut.latest_day) > cut.end_day + 30
