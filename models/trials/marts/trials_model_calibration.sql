with entries as (
    select
        model_file ->> 'fitted_on' as fitted_on,
        unnest(json_extract(model_file, '$.bands[*]')) as entry
    from {{ ref('int_linkage__model_file') }}
)

select
    (entry ->> 'model')::varchar as model,
    (entry ->> 'low')::double as low,
    (entry ->> 'high')::double as high,
    (entry ->> 'same_trial_pairs')::bigint as same_trial_pairs,
    (entry ->> 'different_trial_pairs')::bigint as different_trial_pairs,
    (entry ->> 'mean_probability')::double as mean_probability,
    (entry ->> 'observed_share')::double as observed_share,
    (entry ->> 'share_of_balanced_same')::double as share_of_balanced_same,
    (entry ->> 'share_of_balanced_different')::double as share_of_balanced_different,
    fitted_on
from entries
