select
    patients.patient_id,
    patients.treated,
    patients.success,
    patients.split,
    patients.index_date,
    patients.index_drug,
    patients.days_to_event,
    patients.change_type,
    patients.time,
    patients.is_event,
    patients.is_death,
    weights.propensity,
    weights.weight,
    weights.recorded_weight * weights.censoring_weight as outcome_weight
from {{ ref('int_study__patients') }} as patients
left join {{ ref('int_study__weights') }} as weights
    on patients.patient_index = weights.patient_index and weights.population = 'all'
order by length(patients.patient_id), patients.patient_id
