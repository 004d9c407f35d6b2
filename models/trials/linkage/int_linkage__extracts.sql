-- All that is extracted from each article on its own, in this run or the last full one.
{{ config(materialized='view') }}

select
    facts.*,  -- noqa: AM04
    acronyms.* exclude (article, topic),  -- noqa: RF02
    traits.* exclude (article),  -- noqa: RF02
    words.* exclude (article)  -- noqa: RF02
from {{ ref('int_linkage__facts') }} as facts
inner join {{ ref('int_linkage__acronyms') }} as acronyms on facts.article = acronyms.article
inner join {{ ref('int_linkage__traits') }} as traits on facts.article = traits.article
inner join {{ ref('int_linkage__words') }} as words on facts.article = words.article

union all by name

select * from {{ ref('int_linkage__cached_extracts') }}  -- noqa: AM04, AM07
