{#
    One row, `is_valid`, unless one of the models `errors` has a row. Each has `check_name` and
    `message`. A study can skip a check that has a name.
#}
{% macro raise_errors(errors) %}
    select
        case
            when count(*) > 0 then {{ raise_input_error(join_distinct_text("concat_ws(' ', errors.message, checks.hint)", '\n')) }}
            else true
        end as is_valid
    from (
        {% for relation in errors %}
            select check_name, message from {{ relation }}
            {{ 'union all' if not loop.last }}
        {% endfor %}
    ) as errors
    left join {{ source('evimart', 'checks') }} as checks on errors.check_name = checks.check_name
    where not coalesce(checks.is_skipped, false)
{% endmacro %}

{#
    The errors of the user's tables. Each of `rules` is a relation with the column `kind`, a
    condition on it, and the SQL of a message.
#}
{% macro select_table_errors(check_name, rules) %}
    {% for relation, is_error, message in rules %}
        select
            cast({{ "'" ~ check_name ~ "'" if check_name else 'null' }} as string) as check_name,
            origins.input_table || ': ' || {{ message }} as message
        from {{ relation }}
        inner join {{ source('evimart', 'origins') }} as origins on {{ relation }}.kind = origins.kind
        where {{ is_error }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
{% endmacro %}

{# Whether `count` is at least ten, and over `share` of `total`. #}
{% macro is_frequent(count='unknown_count', total='total_count', share=0.05) -%}
    {{ count }} > greatest(9, {{ share }} * {{ total }})
{%- endmacro %}
