select
    scores.method,
    scores.method_label,
    subgroups.term,
    subgroups.side,
    subgroups.percent,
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
    scores.measure
from {{ ref('int_study__score_groups') }} as subgroups
inner join {{ ref('int_study__scores') }} as scores on subgroups.method = scores.method
cross join {{ ref('int_study__description') }} as study
where subgroups.kind = 'percentile'
order by subgroups.position
