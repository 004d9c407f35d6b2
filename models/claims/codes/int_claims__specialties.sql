-- Each spelling of a specialty. Those that differ only in case or punctuation share a number.
-- NUCC puts the certifying board before a specialization: "Psychiatry & Neurology, Psychiatry".
{% set specialization = replace_all(slugify('seen.specialty'), 'psychiatry_(and_)?neurology', '') %}
with seen as (
    select distinct specialty from {{ ref('int_claims__claims') }}
    where kind in ('fill', 'diagnosis')
),

matched as (
    select
        seen.specialty,
        coalesce(bool_or(phrases.role = 'excluded'), false) as is_excluded,
        coalesce(bool_or(phrases.role = 'confirming'), false)
        and not coalesce(bool_or(phrases.role = 'nonconfirming'), false) as is_confirming
    from seen
    left join {{ source('evimart', 'phrases') }} as phrases
        on instr({{ specialization }}, {{ slugify('phrases.phrase') }}) > 0
    where seen.specialty is not null
    group by seen.specialty
)

select
    *,
    cast(dense_rank() over (order by {{ slugify('specialty') }}) as int) as specialty_number
from matched
