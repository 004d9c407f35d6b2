with entries as (
    select
        model_file ->> 'fitted_on' as fitted_on,
        unnest(json_extract(model_file, '$.measures[*]')) as entry
    from {{ ref('int_linkage__model_file') }}
)

select
    (entry ->> 'model')::varchar as model,
    (entry ->> 'searches')::varchar as searches,
    (entry ->> 'articles')::integer as articles,
    (entry ->> 'balanced_pair_f1')::double as balanced_pair_f1,
    (entry ->> 'split')::double as split,
    (entry ->> 'purity')::double as purity,
    (entry ->> 'cluster_f1')::double as cluster_f1,
    (entry ->> 'link_precision')::double as link_precision,
    (entry ->> 'link_f1')::double as link_f1,
    fitted_on
from entries
