{{ config(materialized='ephemeral') }}

-- The day at which claims were cut out of longer histories, for one benefit or for all. Patients
-- already under care then cluster just after it: their first claims in 90 days clearly outnumber
-- those of the next 90, and at most 1 patient in 100 has an earlier one.
with days as ({{ count_patients_by_claim_day('min', 'first_day') }}),

windows as (
    select
        benefit,
        day,
        patient_count,
        {% for name, last in {'fortnight': 13, 'quarter': 89, 'half_year': 179}.items() %}
            sum(patient_count) over (
                partition by benefit order by day range between current row and {{ last }} following
            ) as {{ name }}_count,
        {% endfor %}
        count(*) over (
            partition by benefit order by day range between current row and 89 following
        ) as day_count,
        (sum(patient_count) over (partition by benefit order by day) - patient_count)
        / sum(patient_count) over (partition by benefit) as earlier_share,
        min(day) over () as earliest_day
    from days
),

covered as (
    select min(start_day) as start_day from {{ ref('int_claims__coverage') }}
),

latest as (
    select
        max(last_day) filter (where kind = 'fill') as pharmacy_day,
        max(last_day) filter (where kind <> 'fill') as medical_day
    from {{ ref('int_claims__activity') }}
),

cuts as (
    select
        windows.benefit,
        windows.day
    from windows
    cross join covered
    cross join latest
    where
        windows.day > coalesce(covered.start_day, windows.earliest_day) + 30
        and windows.day + 180 <= case windows.benefit
            when 'pharmacy' then latest.pharmacy_day
            when 'medical' then latest.medical_day
            else greatest(latest.pharmacy_day, latest.medical_day)
        end
        and windows.day_count >= 10
        and windows.earlier_share <= 0.01e0
        and windows.quarter_count >= 1.5e0 * (windows.half_year_count - windows.quarter_count)
        and 2 * windows.quarter_count - windows.half_year_count > 4 * sqrt(windows.half_year_count)
        -- The cluster starts on this day, which is no outlier just before it.
        and windows.fortnight_count >= windows.quarter_count / 10
        and windows.patient_count >= windows.quarter_count / 400
)

select
    min(day) filter (where benefit = 'any') as start_day,
    min(day) filter (where benefit = 'medical') as medical_start_day,
    min(day) filter (where benefit = 'pharmacy') as pharmacy_start_day
from cuts
