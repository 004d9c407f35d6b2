{# In evimart's own project a schema has no prefix. As a package, it follows the root project. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {%- if target.type == 'spark' -%}
        {{ target.schema }}
    {%- elif project_name == 'evimart' -%}
        {{ custom_schema_name or target.schema }}
    {%- else -%}
        {%- set root_macro = context.get(project_name, {}).get('generate_schema_name') -%}
        {{ (root_macro or dbt.generate_schema_name)(custom_schema_name, node) }}
    {%- endif -%}
{%- endmacro %}
