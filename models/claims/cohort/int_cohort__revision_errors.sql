{{ config(materialized='ephemeral') }}

-- A code set in one ICD revision misses every event that is coded in the other.
{% set checks = source('evimart', 'revision_checks') %}
with codes as (
    select
        code_key,
        code_system
    from {{ ref('int_claims__codes') }}
    where code_system is not null
),

day_counts as (
    select
        codes.code_system,
        claims.claim_day - candidates.index_day as day,
        count(*) as claim_count
    from {{ ref('int_claims__claims') }} as claims
    inner join codes on claims.code_key = codes.code_key
    inner join {{ ref('int_cohort__candidates') }} as candidates
        on claims.patient_id = candidates.patient_id
    where
        candidates.failed_rule is null
        and exists (
            select 1 from {{ checks }} as checks
            inner join codes as omitted on checks.revision = omitted.code_system
        )
    group by codes.code_system, claims.claim_day - candidates.index_day
),

shares as (
    select
        checks.label,
        checks.revision,
        sum(day_counts.claim_count) filter (where day_counts.code_system = checks.revision)
        / sum(day_counts.claim_count) as share
    from {{ checks }} as checks
    inner join day_counts on day_counts.day between checks.first_day and checks.last_day
    group by checks.label, checks.revision, checks.first_day, checks.last_day
)

select
    cast(null as string) as check_name,
    label || ': ' || cast(cast(round(100 * share) as int) as string)
    || '% of the diagnoses in its window are coded in ' || revision
    || ', and it has no such codes. Add them, set `' || revision
    || ': []` if there are none, or narrow the study period with index.start_date and end_date.'
        as message
from shares
where share > 0.05
