select
    cause,
    label,
    treated_patients,
    treated_events,
    treated_person_time,
    treated_risk,
    treated_risk_low,
    treated_risk_high,
    comparator_patients,
    comparator_events,
    comparator_person_time,
    comparator_risk,
    comparator_risk_low,
    comparator_risk_high,
    hazard_ratio,
    hazard_ratio_low,
    hazard_ratio_high
from {{ ref('int_study__risks') }}
order by position
