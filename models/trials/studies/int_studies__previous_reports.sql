with previous as (
    select * from {{ ref('int_studies__previous_results') }}
),

previous_identifiers as (
    select
        previous_article_id,
        unnest(identifiers) as identifier
    from previous
),

current_identifiers as (
    select
        article_id,
        unnest(identifiers) as identifier
    from {{ ref('int_records__articles') }}
),

-- Duplicates that were merged or parted since make this many to many.
matches as (
    select distinct
        old.previous_article_id,
        new.article_id
    from previous_identifiers as old
    inner join current_identifiers as new on old.identifier = new.identifier
)

select
    previous.* exclude (identifiers),  -- noqa: AM04, RF02
    matches.article_id
from previous
left join matches on previous.previous_article_id = matches.previous_article_id
