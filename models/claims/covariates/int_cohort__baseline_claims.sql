{{ config(materialized=get_cache_materialization()) }}

-- Covariates read no other claims. The study drugs of day 0 are left out: they reveal the arm.
with study_drugs as (
    select distinct code_key from {{ ref('int_claims__code_matches') }}
    where role = 'drug'
)

select
    cohort.member_index,
    cohort.index_day - claims.claim_day as days_before,
    claims.code_key,
    {{ hash_columns(['claims.specialty']) }} as specialty_key,
    claims.is_reversal
from {{ ref('int_claims__claims') }} as claims
inner join {{ ref('int_cohort__index_dates') }} as cohort on claims.patient_id = cohort.patient_id
left join study_drugs on claims.code_key = study_drugs.code_key
where
    cohort.index_day - claims.claim_day between -cohort.last_covariate_day and cohort.history_days
    and (claims.claim_day < cohort.index_day or study_drugs.code_key is null)
