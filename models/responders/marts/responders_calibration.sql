select
    scores.method,
    scores.method_label,
    subgroups.quintile as score_group,
    subgroups.patients,
    subgroups.lowest_score,
    subgroups.highest_score,
    subgroups.mean_score,
    case
        when scores.measure = 'difference'
            then study.direction * (scores.intercept + subgroups.mean_score)
        when scores.intercept is not null
            then exp(least(study.direction * (scores.intercept + subgroups.mean_score), 700))
    end as predicted,
    subgroups.estimate,
    subgroups.std_error,
    subgroups.ci_low,
    subgroups.ci_high,
    subgroups.p_value,
    subgroups.treated_mean,
    subgroups.comparator_mean,
    scores.measure,
    subgroups.predicted_comparator,
    subgroups.predicted_treated
from {{ ref('int_study__score_groups') }} as subgroups
inner join {{ ref('int_study__scores') }} as scores on subgroups.method = scores.method
cross join {{ ref('int_study__description') }} as study
where subgroups.kind = 'quintile'
order by scores.method_position, subgroups.quintile
