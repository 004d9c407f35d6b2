-- The periods in which a patient is observed, for `pharmacy`, `medical` and `any` benefit. They are
-- merged spans of coverage or, without coverage, start with the first claim.
with patients as (
    select patients.*
    from {{ ref('int_cohort__patients') }} as patients
    inner join {{ ref('int_cohort__drug_users') }} as users
        on patients.patient_key = users.patient_key
    where users.failed_rule is null
),

recorded as (
    select
        patients.patient_key,
        patients.death_day,
        coverage.start_day,
        coalesce(coverage.end_day, rules.data_end_day) as end_day,
        coverage.is_pharmacy,
        coverage.is_medical,
        rules.death_grace_days
    from {{ ref('int_claims__coverage') }} as coverage
    inner join patients on coverage.patient_id = patients.patient_id
    cross join {{ ref('int_claims__rules') }} as rules
    where coverage.start_day is not null

    union all

    select
        patients.patient_key,
        patients.death_day,
        patients.first_claim_day as start_day,
        case
            when rules.observation_end = 'data_end' then rules.data_end_day
            else patients.last_claim_day
        end as end_day,
        true as is_pharmacy,
        true as is_medical,
        greatest(rules.death_grace_days, 365) as death_grace_days
    from patients
    cross join {{ ref('int_claims__rules') }} as rules
    where not rules.has_coverage
),

-- Death ends a span. It also extends one that ended just before it: payers backdate the end of
-- coverage, and censoring there would hide the death.
bounded as (
    select
        recorded.patient_key,
        benefits.benefit,
        greatest(
            recorded.start_day,
            case benefits.benefit
                when 'pharmacy' then rules.pharmacy_start_day
                when 'medical' then rules.medical_start_day
                else rules.data_start_day
            end
        ) as start_day,
        least(
            case
                when recorded.death_day <= recorded.end_day + recorded.death_grace_days
                    then recorded.death_day
                else recorded.end_day
            end,
            case benefits.benefit
                when 'pharmacy' then rules.pharmacy_end_day
                when 'medical' then rules.medical_end_day
                else rules.data_end_day
            end
        ) as end_day,
        rules.coverage_gap_days as gap_days
    from recorded
    cross join {{ ref('int_claims__rules') }} as rules
    cross join (values ('any'), ('pharmacy'), ('medical')) as benefits (benefit)
    where
        case benefits.benefit
            when 'pharmacy' then recorded.is_pharmacy
            when 'medical' then recorded.is_medical
            else recorded.is_pharmacy or recorded.is_medical
        end
)

{{ merge_spans('bounded', 'patient_key, benefit') }}
