{{ config(materialized='ephemeral') }}

-- The number of rows of each kind with each finding, which evimart.claims.findings describes.
with activity as (
    select
        kind,
        sum(row_count) filter (where patient_id is null) as no_id,
        sum(row_count) filter (where patient_id is not null and not is_known) as no_patient,
        sum(row_count - dated_count) filter (where is_known) as undated,
        sum(dated_count - usable_count) filter (where is_known) as no_benefit
    from {{ ref('int_claims__activity') }}
    group by kind
),

patients as (
    select
        'patient' as kind,
        count(*) - count(patient_id) as no_id,
        count(patient_id) - count(distinct patient_id) as repeated_patient,
        count(patient_id) filter (where birth_date is null) as no_birth_date,
        count(*) filter (where is_death_imputed) as undated_death
    from {{ ref('int_claims__patients') }}
),

fills as (
    select
        'fill' as kind,
        sum(row_count - abs(change) - 2 * cast(has_own_reversal as int))
        filter (where not is_filled_order) as repeated_fill,
        sum(row_count) filter (where is_filled_order) as filled_order,
        count(*) filter (where has_own_reversal or change < 0) as reversal,
        count(*) filter (where has_own_reversal)
        + (select count(later.reversed_day) from {{ ref('int_claims__reversed_fills') }} as later)
            as reversed
    from {{ ref('int_claims__fill_rows') }}
),

codes as (
    select
        source_kind as kind,
        sum(claim_count) filter (
            where source_kind not in ('stay', 'visit') and code is null and concept_id is null
        ) as no_code,
        sum(claim_count) filter (
            where source_kind = 'diagnosis' and code is not null and code_system is null
        ) as not_icd,
        sum(claim_count) filter (where not is_study_drug and is_nameless and code is not null)
            as nameless,
        sum(claim_count - supplied_count) filter (where is_study_drug) as no_supply,
        sum(oversupplied_count) filter (where is_study_drug) as long_supply
    from ({{ select_marked_codes() }}) as marked
    group by source_kind
),

names as (
    select
        'fill' as kind,
        sum(row_count) filter (where not is_ignored) as similar_words,
        sum(row_count) filter (where is_ignored) as ignored
    from {{ ref('int_claims__unmatched_drugs') }}
),

spans as (
    select
        'coverage' as kind,
        count(*) filter (
            where coverage.start_day < rules.data_start_day or coverage.end_day > rules.data_end_day
        ) as cut
    from {{ ref('int_claims__coverage') }} as coverage
    cross join {{ ref('int_claims__rules') }} as rules
),

deaths as (
    select
        'patient' as kind,
        count(*) filter (where last_claim_day > death_day + 60) as after_death,
        count(*) filter (where is_death_by_month) as death_month
    from {{ ref('int_cohort__patients') }}
)

{% for table, findings in {
    'activity': 'no_id no_patient undated no_benefit',
    'patients': 'no_id repeated_patient no_birth_date undated_death',
    'fills': 'repeated_fill filled_order reversal reversed',
    'codes': 'no_supply long_supply no_code not_icd nameless',
    'names': 'similar_words ignored', 'spans': 'cut', 'deaths': 'after_death death_month'
}.items() %}
    {% for finding in findings.split() %}
        select
            kind,
            '{{ finding }}' as finding,
            {{ finding }} as row_count
        from {{ table }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
    {{ 'union all' if not loop.last }}
{% endfor %}
