{{ config(materialized='ephemeral') }}

-- Patients whose rows of one table are absent, or are under another spelling of their id. They
-- would pass for patients without such claims.
{% set activity = ref('int_claims__activity') %}
{% set id_text = 'lower(cast(patient_id as string))' %}
{% set bare_id = replace_all(id_text, '^[^1-9\\p{L}]+|[.]0+$|[^\\p{L}0-9]', '') %}
with unknown as (
    select
        kind,
        {{ bare_id }} as bare_id,
        {{ matches_pattern(id_text, '^[0-9][.,0-9]*e[+][0-9]+$') }} as is_rounded
    from {{ activity }}
    where not is_known
),

misspelt as (
    select
        kind,
        count(*) as id_count
    from unknown
    where
        is_rounded or bare_id in (
            select {{ bare_id }} from {{ ref('int_claims__patients') }}
            where exists (select 1 from unknown)
        )
    group by kind
),

-- Padding sorts numeric ids by value.
claimants as (
    select
        kind,
        lpad(cast(patient_id as string), 24, '0') as sort_key
    from {{ activity }}
    where is_known and kind in ('fill', 'diagnosis', 'procedure', 'stay')
),

-- A sample, since Spark numbers rows on one core.
sampled as (
    select
        sort_key,
        row_number() over (order by sort_key) as id_rank,
        count(*) over () as patient_count
    from (
        select sort_key from claimants
        group by sort_key
        order by md5(sort_key)
        limit 50000
    ) as patients
),

neighbours as (
    select
        claimants.kind,
        sampled.id_rank,
        sampled.patient_count,
        lag(sampled.id_rank, 1, 0) over (partition by claimants.kind order by sampled.id_rank)
            as previous_rank
    from claimants
    inner join sampled on claimants.sort_key = sampled.sort_key
    where
        claimants.kind in ('fill', 'diagnosis')
        or claimants.kind in (select kinds.kind from ({{ select_outcome_kinds() }}) as kinds)
),

-- A table that is sorted by patient, and then truncated or short of a part, lacks a range of ids.
truncations as (
    select
        kind,
        patient_count,
        count(*) as present_count,
        greatest(max(id_rank - previous_rank - 1), patient_count - max(id_rank)) as absent_count
    from neighbours
    group by kind, patient_count
),

sizes as (
    select
        kind,
        sum(row_count) as row_count
    from {{ activity }}
    group by kind
)

{{ select_table_errors('patient_ids', [
    ('misspelt', 'true',
        "id_count || ' ids are not among the patients, but differ from theirs only in zeros, case '
        || 'or punctuation, or were rounded as in 1.2E+11. Spell ids alike in every table.'")
]) }}

union all

{{ select_table_errors('complete_tables', [
    ('truncations',
        'absent_count >= 0.05 * patient_count '
        ~ 'and 1e0 * absent_count * present_count >= 50 * (patient_count - absent_count)',
        "'it has no row for a range of ids with '
        || cast(round(100e0 * absent_count / patient_count) as int)
        || '% of the patients who have claims. It may be cut short, or lack a part.'"),
    ('sizes', 'row_count = 1048575',
        "'it has exactly as many rows as an Excel sheet holds, so it was probably cut short.'")
]) }}
