select
    quarters.quarter,
    quarters.patients,
    quarters.treated_patients,
    quarters.comparator_patients,
    quarters.treated_known_outcomes,
    quarters.comparator_known_outcomes,
    quarters.treated_failures,
    quarters.comparator_failures,
    quarters.mean_predicted,
    quarters.comparator_outcome,
    quarters.treated_outcome,
    quarters.gain,
    quarters.gain_low,
    quarters.gain_high,
    quarters.ratio,
    quarters.ratio_low,
    quarters.ratio_high,
    case when study.outcome_kind = 'binary' then 1 / nullif(quarters.gain, 0) end
        as number_needed_to_treat
from {{ ref('int_study__risk_quarters') }} as quarters
cross join {{ ref('int_study__description') }} as study
order by quarters.quarter
