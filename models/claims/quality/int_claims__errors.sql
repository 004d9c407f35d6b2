{{ config(materialized='ephemeral') }}

-- The errors in the extract that would invalidate the study. int_claims__rules stops on any.
with tables as (
    select
        kind,
        sum(row_count) as row_count,
        sum(row_count - dated_count) as undated_count,
        sum(usable_count) as usable_count,
        bool_or(is_known) as is_linked
    from {{ ref('int_claims__activity') }}
    group by kind
),

by_id as (
    select
        patient_id,
        count(*) as versions,
        count(birth_date) as birth_dates,
        count(*) filter (where has_invalid_death_date) as invalid_deaths
    from (select distinct * from {{ ref('int_claims__patients') }}) as distinct_rows
    where patient_id is not null
    group by patient_id
),

patients as (
    select
        'patient' as kind,
        sum(birth_dates) as birth_dates,
        sum(invalid_deaths) as invalid_deaths,
        min(cast(patient_id as string)) filter (where versions > 1) as repeated_id
    from by_id
),

fills as (
    select
        codes.kind,
        rules.needs_supply,
        bool_or(codes.is_study_drug) as has_study_drug,
        sum(codes.claim_count) filter (where codes.is_nameless)
        / sum(codes.claim_count) as nameless,
        coalesce(
            sum(codes.supplied_count - codes.oversupplied_count) filter (where codes.is_study_drug),
            sum(codes.supplied_count)
        ) > 0 as has_supply
    from ({{ select_marked_codes() }}) as codes
    cross join {{ source('evimart', 'rules') }} as rules
    where codes.kind = 'fill'
    group by codes.kind, rules.needs_supply
),

empty_tables as (
    select origins.kind
    from {{ source('evimart', 'origins') }} as origins
    left join tables on origins.kind = tables.kind
    where origins.is_needed and tables.kind is null and exists (select 1 from by_id)
)

{{ select_table_errors(none, [
    ('tables', 'not is_linked',
        "'none of its patient ids is among the patients. Look for lost zeros or an added .0'"),
    ('tables', 'undated_count = row_count or ' ~ is_frequent('undated_count', 'row_count'),
        "undated_count || ' of ' || row_count || ' rows have a date that is missing, unreadable '
        || 'or out of order. Save dates as 2008-06-01.'"),
    ('tables', 'usable_count = 0 and undated_count < row_count',
        "'no benefit is pharmacy, medical or hospital.'"),
    ('patients', 'repeated_id is not null',
        "'the id ' || repeated_id || ' is repeated with other dates or another sex. Keep one row.'"),
    ('patients', 'invalid_deaths > 0',
        "invalid_deaths || ' dates of death are unreadable. Save dates as 2008-06-01.'"),
    ('patients', 'birth_dates = 0', "'no birth date can be read. Save dates as 2008-06-01.'"),
    ('fills', 'not has_supply and needs_supply',
        "'no study drug has a usable days_supply, and this design follows the days on a drug.'"),
    ('fills', 'not has_study_drug and nameless > 0.5',
        "'its drugs are blank or are codes, such as NDCs, and none resolves to a study drug. '
        || 'Set `drug_map` to a table with the columns code and drug.'"),
    ('empty_tables', 'true', "'the outcome is read from here, but the extract has no such claim.'")
]) }}
