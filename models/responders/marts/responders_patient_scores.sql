select
    patients.patient_id,
    patients.split,
    scores.method,
    scores.score,
    scores.risk_points,
    scores.effect_points,
    scores.predicted_comparator,
    scores.predicted_treated
from {{ ref('int_study__patient_scores') }} as scores
inner join {{ ref('int_study__patients') }} as patients
    on scores.patient_index = patients.patient_index
