select
    scores.method,
    scores.method_label,
    scores.is_recommended,
    cast(len(scores.terms) as integer) as terms,
    validation.p_value,
    validation.weighted_p_value,
    validation.is_validated,
    validation.are_groups_balanced,
    validation.verdict,
    validation.slope,
    validation.slope_low,
    validation.slope_high,
    validation.targeting_area,
    validation.targeting_area_low,
    validation.targeting_area_high,
    validation.cutoff,
    validation.share_treated,
    validation.gain_over_treating_all,
    validation.gain_over_treating_all_low,
    validation.gain_over_treating_all_high,
    validation.gain_over_treating_none,
    validation.gain_over_treating_none_low,
    validation.gain_over_treating_none_high,
    validation.intercept,
    scores.sql
from {{ ref('int_study__scores') }} as scores
inner join {{ ref('int_study__validation') }} as validation on scores.method = validation.method
order by scores.method_position
