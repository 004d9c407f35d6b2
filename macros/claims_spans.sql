{# A fill as one number that sorts by day. Sorted lists of these are far quicker than windows. #}
{% macro pack_fill() %}cast(fill_day as bigint) * 65536 + days_supply{% endmacro %}
{% macro unpack_day(fill) %}({{ fill }} >> 16){% endmacro %}
{% macro unpack_supply(fill) %}({{ fill }} & 65535){% endmacro %}

{#
    The eras of each patient's drugs, from fills that each carry the `gap_days` that an era may span.
    A run of fills ends at one whose own supply leaves a longer gap before the next. An era ends
    there if the gap is still too long when all the earlier supply is carried forward.
    Gaps that close before the day `since` are not looked for.
#}
{% macro build_drug_eras(fills, patient, since=none) %}
    {% set this_fill, next_fill = get_element('fills', 'list_index'), get_element('fills', 'list_index + 1') %}
    {% set gap = unpack_day(next_fill) ~ ' - ' ~ unpack_day(this_fill) ~ ' - ' ~ unpack_supply(this_fill) %}
    {% set has_gap = gap ~ ' > gap_days' ~ (' and ' ~ unpack_day(next_fill) ~ ' >= ' ~ since if since else '') %}
    {% set first_day = unpack_day(get_element('fills', 'first_index')) %}
    {% set next_uncovered_day = 'greatest(total, ' ~ unpack_day('entry') ~ ') + ' ~ unpack_supply('entry') %}
    {% set total_supply = 'total + ' ~ unpack_supply('entry') %}
    with courses as (
        select
            {{ patient }},
            drug_key,
            max(gap_days) as gap_days,
            {{ collect_sorted(pack_fill()) }} as fills
        from {{ fills }}
        {#- Each run copies its list, so blocks of 1,024 days keep the cost linear in the fills. #}
        group by {{ patient }}, drug_key, fill_day >> 10
    ),

    run_ends as (
        select *, {{ filter_indexes('fills', 'coalesce(' ~ has_gap ~ ', true)') }} as last_indexes
        from courses
    ),

    run_bounds as (
        select
            *,
            case when run = 1 then 1 else {{ get_element('last_indexes', 'run - 1') }} + 1 end as first_index,
            {{ get_element('last_indexes', 'run') }} as list_index
        from (select *, {{ explode_indexes('last_indexes') }} as run from run_ends) as exploded
    ),

    runs as (
        select
            {{ patient }},
            drug_key,
            gap_days,
            cast({{ first_day }} as int) as first_day,
            cast({{ unpack_day(this_fill) }} as int) as last_fill_day,
            {{ reduce_slice('fills', 'first_index', 'list_index', first_day, next_uncovered_day) }} as own_end,
            {{ reduce_slice('fills', 'first_index', 'list_index', 'cast(0 as bigint)', total_supply) }} as supply
        from run_bounds
    ),

    {#- A run ends with its own supply, or that much later than the run before it. #}
    {% set in_order = 'partition by ' ~ patient ~ ', drug_key order by last_fill_day' %}
    {% set running = 'over (' ~ in_order ~ ' rows unbounded preceding)' %}
    ends as (
        select *, cast(max(own_end - supplied) {{ running }} + supplied - 1 as int) as end_day
        from (
            select
                *,
                cast(sum(supply) {{ running }} as bigint) as supplied,
                lead(first_day) over ({{ in_order }}) as next_day,
                first_value(first_day) {{ running }} as earliest_day
            from runs
        ) as summed
    )

    select
        {{ patient }},
        drug_key,
        coalesce(lag(next_day) over in_order, earliest_day) as start_day,
        end_day,
        last_fill_day,
        lag(end_day) over in_order as previous_end_day
    from ends
    where next_day is null or next_day - end_day - 1 > gap_days
    window in_order as ({{ in_order }})
{% endmacro %}

{# The latest end among the spans of one key that come before this one. #}
{% macro get_previous_end_day(keys) -%}
    max(end_day) over (
        partition by {{ keys }} order by start_day rows between unbounded preceding and 1 preceding
    )
{%- endmacro %}

{#
    Continuous periods, from spans with the columns `keys`, start_day, end_day and gap_days. A period
    starts with a span that the earlier ones don't reach, and ends where those before the next do.
#}
{% macro merge_spans(spans, keys) %}
    select
        {{ keys }},
        start_day,
        coalesce(lead(previous_end_day) over (partition by {{ keys }} order by start_day), last_day)
            as end_day
    from (
        select
            *,
            {{ get_previous_end_day(keys) }} as previous_end_day,
            max(end_day) over (
                partition by {{ keys }} order by start_day
                rows between unbounded preceding and unbounded following
            ) as last_day
        from {{ spans }}
        where start_day <= end_day
    ) as ordered_spans
    where previous_end_day is null or start_day - previous_end_day - 1 > gap_days
{% endmacro %}

{# For each key, the number of days that are in any of its spans. #}
{% macro count_covered_days(spans, keys) %}
    select
        {{ keys }},
        cast(sum(greatest(end_day - greatest(start_day - 1, previous_end_day), 0)) as int) as days
    from (select *, {{ get_previous_end_day(keys) }} as previous_end_day from {{ spans }}) as ordered_spans
    group by {{ keys }}
{% endmacro %}
