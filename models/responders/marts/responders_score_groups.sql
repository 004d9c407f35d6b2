select
    scores.method,
    scores.method_label,
    subgroups.side,
    subgroups.percent,
    subgroups.score_group,
    subgroups.cutoff,
    subgroups.patients,
    subgroups.share,
    subgroups.estimate,
    subgroups.std_error,
    subgroups.ci_low,
    subgroups.ci_high,
    subgroups.p_value,
    subgroups.treated_mean,
    subgroups.comparator_mean,
    {{ evimart.get_favoured_arm('subgroups', 'study') }} as favours,
    subgroups.hazard_ratio,
    subgroups.hazard_ratio_low,
    subgroups.hazard_ratio_high,
    subgroups.largest_difference,
    subgroups.least_balanced,
    subgroups.is_balanced,
    scores.measure
from {{ ref('int_study__score_groups') }} as subgroups
inner join {{ ref('int_study__scores') }} as scores on subgroups.method = scores.method
cross join {{ ref('int_study__description') }} as study
where subgroups.kind = 'group'
order by subgroups.position
