{# The run's inputs as JSON. Nothing is read while parsing, so the manifest holds none of them. #}
{% macro get_request_json() %}
    {% if not execute %}
        {{ return('{}') }}
    {% endif %}
    {% set request = {} %}
    {# var() would render a path that contains braces, so the command line is read as typed. #}
    {% set command_line_vars = invocation_args_dict.get('vars') or {} %}
    {% for name in ('study', 'search', 'out', 'memory_limit', 'cohort') if var.has_var(name) %}
        {% do request.update({name: command_line_vars[name] if name in command_line_vars else var(name)}) %}
    {% endfor %}
    {{ return(env_var('EVIMART_REQUEST', tojson(request))) }}
{% endmacro %}

{% macro is_cohort_restored() %}
    {{ return(execute and var('cohort', '') == 'saved' and invocation_args_dict.get('exclude', []) | length > 0) }}
{% endmacro %}

{% macro quote_text(text) -%}
    '{{ text | replace("'", "''") }}'
{%- endmacro %}

{% macro select_request() -%}
    select
        {{ evimart.quote_text(evimart.get_request_json()) }} as request,
        {{ evimart.is_cohort_restored() | lower }} as is_cohort_restored
{%- endmacro %}

{# A selection that leaves run_request out must not read the vars of an earlier run. #}
{% macro refresh_request() %}
    {% set node_id = 'model.evimart.run_request' %}
    {% set models = evimart.list_models(['responders', 'trials']) if execute else [] %}
    {% set is_needed = models | selectattr('unique_id', 'in', selected_resources) | list %}
    {% if is_needed and node_id not in selected_resources and flags.WHICH in ('run', 'build') %}
        {% set node = graph.nodes[node_id] %}
        {% do adapter.create_schema(api.Relation.create(node.database, node.schema)) %}
        {% do adapter.execute('create or replace table ' ~ node.relation_name ~ ' as ' ~ evimart.select_request()) %}
    {% endif %}
{% endmacro %}
