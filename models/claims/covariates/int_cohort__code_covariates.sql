-- The variables that count claims: whether a patient had any, on how many days, or on how many days
-- a month. A reversal takes away the latest day, up to its own, with a fill of that product,
-- unless its own day has more such fills than reversals.
{% set variable_codes = ref('int_cohort__covariate_codes') %}
with baseline as (
    select * from {{ ref('int_cohort__baseline_claims') }}
),

reversals as (
    select
        member_index,
        code_key,
        days_before,
        count(*) as row_count
    from baseline
    where is_reversal
    group by member_index, code_key, days_before
),

reversed as (
    select
        {{ hash_columns(['fills.member_index', 'fills.code_key', 'min(fills.days_before)']) }}
            as day_key
    from baseline as fills
    inner join reversals
        on fills.member_index = reversals.member_index and fills.code_key = reversals.code_key
    where not fills.is_reversal and fills.days_before >= reversals.days_before
    group by fills.member_index, fills.code_key, reversals.days_before, reversals.row_count
    having count(*) filter (where fills.days_before = reversals.days_before) <= reversals.row_count
),

claims as (
    select
        member_index,
        code_key,
        days_before
    from baseline
    where
        not is_reversal
        and {{ hash_columns(['member_index', 'code_key', 'days_before']) }}
        not in (select reversed.day_key from reversed)
),

present as (
    select distinct
        claims.member_index,
        codes.variable_key
    from claims
    inner join {{ variable_codes }} as codes on claims.code_key = codes.code_key
    where codes.measure = 'any' and codes.window_days - claims.days_before >= 0
    union all
    select distinct
        baseline.member_index,
        codes.variable_key
    from baseline
    inner join {{ variable_codes }} as codes on baseline.specialty_key = codes.code_key
    where codes.measure = 'level' and codes.window_days - baseline.days_before >= 0
),

-- Days are the bits of an integer, 61 at a time, which is far cheaper than a distinct count.
by_block as (
    select
        claims.member_index,
        codes.variable_key,
        bit_or(cast(1 as bigint) << (claims.days_before % 61)) as days
    from claims
    inner join {{ variable_codes }} as codes on claims.code_key = codes.code_key
    where codes.measure in ('days', 'monthly') and codes.window_days - claims.days_before >= 0
    group by claims.member_index, codes.variable_key, claims.days_before - claims.days_before % 61
),

counted as (
    select
        member_index,
        variable_key,
        cast(sum(cast(bit_count(days) as int)) as double) as days
    from by_block
    group by member_index, variable_key
),

variables as (
    select distinct
        variable_key,
        measure,
        window_days
    from {{ variable_codes }}
)

select
    member_index,
    variable_key,
    1e0 as value
from present
union all
select
    counted.member_index,
    counted.variable_key,
    case variables.measure
        when 'days' then counted.days
        else counted.days * 365e0 / 12 / variables.window_days
    end as value
from counted
inner join variables on counted.variable_key = variables.variable_key
