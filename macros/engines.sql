{# Everything that differs between DuckDB and Spark. Patterns must mean the same in RE2 and Java. #}

{# Days since 1970, as an integer. #}
{% macro to_day_number(date) -%}
    {{ adapter.dispatch('to_day_number', 'evimart')(date) }}
{%- endmacro %}
{% macro duckdb__to_day_number(date) %}cast({{ date }} - date '1970-01-01' as int){% endmacro %}
{% macro spark__to_day_number(date) %}unix_date({{ date }}){% endmacro %}

{% macro from_day_number(day) -%}
    {{ adapter.dispatch('from_day_number', 'evimart')(day) }}
{%- endmacro %}
{% macro duckdb__from_day_number(day) %}(date '1970-01-01' + cast({{ day }} as int)){% endmacro %}
{% macro spark__from_day_number(day) %}date_from_unix_date(cast({{ day }} as int)){% endmacro %}

{% macro matches_pattern(text, pattern) -%}
    {{ adapter.dispatch('matches_pattern', 'evimart')(text, pattern) }}
{%- endmacro %}
{% macro duckdb__matches_pattern(text, pattern) %}regexp_matches({{ text }}, '{{ pattern }}'){% endmacro %}
{% macro spark__matches_pattern(text, pattern) %}regexp_like({{ text }}, r'{{ pattern }}'){% endmacro %}

{% macro replace_all(text, pattern, replacement) -%}
    {{ adapter.dispatch('replace_all', 'evimart')(text, pattern, replacement) }}
{%- endmacro %}
{% macro duckdb__replace_all(text, pattern, replacement) -%}
    regexp_replace({{ text }}, '{{ pattern }}', '{{ replacement }}', 'g')
{%- endmacro %}
{% macro spark__replace_all(text, pattern, replacement) -%}
    regexp_replace({{ text }}, r'{{ pattern }}', '{{ replacement }}')
{%- endmacro %}

{# The first group of the pattern's match, or empty text. #}
{% macro get_first_group(text, pattern) -%}
    regexp_extract({{ text }}, '{{ pattern }}', 1)
{%- endmacro %}

{# A claim's code without padding, or null for a missing marker such as NA. Spark's are trimmed already. #}
{% macro trim_code(code) -%}
    {{ adapter.dispatch('trim_code', 'evimart')(code) }}
{%- endmacro %}
{% macro duckdb__trim_code(code) %}evimart_input.trim_code({{ code }}){% endmacro %}
{% macro spark__trim_code(code) %}{{ code }}{% endmacro %}

{# In a select list, a row for each word of the text. #}
{% macro explode_words(text) -%}
    {{ adapter.dispatch('explode_words', 'evimart')(text) }}
{%- endmacro %}
{% macro duckdb__explode_words(text) %}unnest(string_split({{ text }}, ' ')){% endmacro %}
{% macro spark__explode_words(text) %}explode(split({{ text }}, ' ')){% endmacro %}

{# An aggregate: the distinct values in order, as one text. #}
{% macro join_distinct_text(text, separator) -%}
    {{ adapter.dispatch('join_distinct_text', 'evimart')(text, separator) }}
{%- endmacro %}
{% macro duckdb__join_distinct_text(text, separator) -%}
    string_agg(distinct {{ text }}, '{{ separator }}' order by {{ text }})
{%- endmacro %}
{% macro spark__join_distinct_text(text, separator) -%}
    nullif(array_join(array_sort(collect_set({{ text }})), '{{ separator }}'), '')
{%- endmacro %}

{# An aggregate: the values as a list, in order. #}
{% macro collect_sorted(value) -%}
    {{ adapter.dispatch('collect_sorted', 'evimart')(value) }}
{%- endmacro %}
{% macro duckdb__collect_sorted(value) %}list_sort(list({{ value }})){% endmacro %}
{% macro spark__collect_sorted(value) %}sort_array(collect_list({{ value }})){% endmacro %}

{# The item at an index in a list, counting from 1. Null past the end. #}
{% macro get_element(list, list_index) -%}
    {{ adapter.dispatch('get_element', 'evimart')(list, list_index) }}
{%- endmacro %}
{% macro duckdb__get_element(list, list_index) %}{{ list }}[{{ list_index }}]{% endmacro %}
{% macro spark__get_element(list, list_index) %}try_element_at({{ list }}, {{ list_index }}){% endmacro %}

{# The list of each `list_index` of `list` that meets the condition. #}
{% macro filter_indexes(list, condition) -%}
    {{ adapter.dispatch('filter_indexes', 'evimart')(list, condition) }}
{%- endmacro %}
{% macro duckdb__filter_indexes(list, condition) -%}
    list_filter(generate_series(1, len({{ list }})), lambda list_index: {{ condition }})
{%- endmacro %}
{% macro spark__filter_indexes(list, condition) -%}
    filter(sequence(1, size({{ list }})), list_index -> {{ condition }})
{%- endmacro %}

{# In a select list, a row for each index of a list that is not empty. #}
{% macro explode_indexes(list) %}{{ adapter.dispatch('explode_indexes', 'evimart')(list) }}{% endmacro %}
{% macro duckdb__explode_indexes(list) %}generate_subscripts({{ list }}, 1){% endmacro %}
{% macro spark__explode_indexes(list) %}explode(sequence(1, size({{ list }}))){% endmacro %}

{# The last `total`, when `step` makes a new one from it and each `entry` from index `first` to `last`. #}
{% macro reduce_slice(list, first, last, start, step) -%}
    {{ adapter.dispatch('reduce_slice', 'evimart')(list, first, last, start, step) }}
{%- endmacro %}
{% macro duckdb__reduce_slice(list, first, last, start, step) -%}
    list_reduce(list_slice({{ list }}, {{ first }}, {{ last }}), lambda total, entry: {{ step }}, {{ start }})
{%- endmacro %}
{% macro spark__reduce_slice(list, first, last, start, step) -%}
    reduce(slice({{ list }}, {{ first }}, {{ last }} - {{ first }} + 1), {{ start }}, (total, entry) -> {{ step }})
{%- endmacro %}

{# For rows that one model reads several times. DuckDB caches a CTE faster than it writes a table. #}
{% macro get_cache_materialization() %}{{ 'table' if target.type == 'spark' else 'view' }}{% endmacro %}

{# A different integer for each row, meaning nothing else. Spark can't number all rows in parallel. #}
{% macro generate_row_key(order) -%}
    {{ adapter.dispatch('generate_row_key', 'evimart')(order) }}
{%- endmacro %}
{% macro duckdb__generate_row_key(order) %}cast(row_number() over (order by {{ order }}) as int){% endmacro %}
{% macro spark__generate_row_key(order) %}monotonically_increasing_id(){% endmacro %}

{# A 64-bit key for these values. It differs between engines, so it is never published or sorted on. #}
{% macro hash_columns(columns) -%}
    {{ adapter.dispatch('hash_columns', 'evimart')(columns) }}
{%- endmacro %}
{% macro duckdb__hash_columns(columns) %}hash({{ columns | join(', ') }}){% endmacro %}
{% macro spark__hash_columns(columns) -%}
    {#- Spark's hash skips nulls, which would make (null, a) the same as (a, null). -#}
    xxhash64({% for column in columns %}{{ column }}, isnull({{ column }}){{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}

{# Ends the run with exit status 2 and this message. #}
{% macro raise_input_error(message) -%}
    {{ adapter.dispatch('raise_input_error', 'evimart')(message) }}
{%- endmacro %}
{% macro duckdb__raise_input_error(message) %}error('InputError: ' || {{ message }}){% endmacro %}
{% macro spark__raise_input_error(message) %}raise_error('InputError: ' || {{ message }}){% endmacro %}
