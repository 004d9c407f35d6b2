{{ config(materialized='view', tags='handoff') }}

with counted as (
    select
        code_matches.list_key,
        sum(codes.claim_count) as claim_count
    from {{ ref('int_claims__code_matches') }} as code_matches
    inner join {{ ref('int_claims__codes') }} as codes on code_matches.code_key = codes.code_key
    where code_matches.role <> 'ignored_drug'
    group by code_matches.list_key
),

-- This takes another scan of the claims, so it is done only on request.
requested_matches as (
    select code_matches.*
    from {{ ref('int_claims__code_matches') }} as code_matches
    cross join {{ source('evimart', 'rules') }} as rules
    where rules.count_patients and code_matches.role not in ('ignored_drug', 'variable')
),

matched as (
    select
        requested_matches.list_key,
        count(distinct claims.patient_id) as patient_count
    from {{ ref('int_claims__claims') }} as claims
    inner join requested_matches on claims.code_key = requested_matches.code_key
    group by requested_matches.list_key
)

select
    code_sets.position,
    code_sets.role,
    code_sets.label,
    code_sets.system,
    code_sets.codes,
    cast(coalesce(counted.claim_count, 0) as bigint) as claim_count,
    case when rules.count_patients then coalesce(matched.patient_count, 0) end as patients
from {{ source('evimart', 'code_sets') }} as code_sets
cross join {{ source('evimart', 'rules') }} as rules
left join counted on code_sets.list_key = counted.list_key
left join matched on code_sets.list_key = matched.list_key
