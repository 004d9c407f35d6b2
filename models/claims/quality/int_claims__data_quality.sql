{{ config(tags='handoff') }}

-- For each kind of row in each input table, those read are those used and those set aside.
with findings as (
    select
        found.kind,
        descriptions.status,
        descriptions.reason,
        found.row_count
    from {{ ref('int_claims__findings') }} as found
    inner join {{ source('evimart', 'findings') }} as descriptions
        on found.finding = descriptions.finding
    where found.row_count > 0
),

counted as (
    select
        kind,
        sum(row_count) as row_count
    from {{ ref('int_claims__activity') }}
    group by kind
    union all
    select
        'patient' as kind,
        count(*) as row_count
    from {{ ref('int_claims__patients') }}
),

totals as (
    select
        origins.kind,
        origins.is_present,
        coalesce(min(counted.row_count), 0) as row_count,
        coalesce(sum(findings.row_count) filter (where findings.status = 'set aside'), 0)
            as excluded_count
    from {{ source('evimart', 'origins') }} as origins
    left join counted on origins.kind = counted.kind
    left join findings on origins.kind = findings.kind
    where origins.is_present or not origins.is_on_demand
    group by origins.kind, origins.is_present
),

lines as (
    select
        kind,
        'read' as status,
        case when is_present then 'Rows read' else 'The extract has no such table' end as reason,
        row_count
    from totals
    union all
    select
        kind,
        'used' as status,
        'Rows used' as reason,
        row_count - excluded_count as row_count
    from totals
    where is_present
    union all
    select * from findings
)

select
    origins.input_table,
    case lines.kind
        when 'diagnosis' then 'diagnoses'
        when 'coverage' then 'coverage spans'
        when 'visit' then 'other medical visits'
        when 'stay' then 'hospital stays'
        else lines.kind || 's'
    end as content,
    lines.status,
    lines.reason,
    cast(lines.row_count as bigint) as row_count
from lines
inner join {{ source('evimart', 'origins') }} as origins on lines.kind = origins.kind
