{# Publish each job whose every model was built by this run, so that old and new tables never mix. #}
{% macro publish_results(results) %}
    {% if not execute or not evimart.has_publish_plugin() or flags.WHICH not in ('run', 'build') or flags.EMPTY %}
        {{ return('') }}
    {% endif %}
    {% set built_ids = results | selectattr('status', 'eq', 'success') | map(attribute='node.unique_id') | list %}
    {% set has_failures = results | selectattr('status', 'in', ('error', 'fail')) | list | length > 0 %}
    {% set claims = [] if evimart.is_cohort_restored() else ['claims'] %}
    {% set tables = [] %}
    {% for job, directories in {'responders': claims + ['responders'], 'trials': ['trials']}.items() %}
        {% set models = evimart.list_models(directories) %}
        {% if models | rejectattr('unique_id', 'in', built_ids) | list %}
            {% do log('Not published: ' ~ job ~ ' was built only in part. Its last results are unchanged.', info=true) %}
        {% elif not has_failures %}
            {% for model in models if model.config.schema == job %}
                {% set columns = {} %}
                {% for name, column in model.columns.items() %}
                    {% do columns.update({name: column.description}) %}
                {% endfor %}
                {% do tables.append({
                    'relation': model.relation_name, 'job': job, 'name': model.alias,
                    'description': model.description, 'columns': columns,
                }) %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {% if tables %}
        {% set bindings = [evimart.get_request_json(), tojson(tables)] %}
        {% set connection, cursor = adapter.add_query('select evimart_publish(?, ?)', auto_begin=false, bindings=bindings) %}
        {% do log('Published ' ~ cursor.fetchall()[0][0], info=true) %}
    {% endif %}
{% endmacro %}

{# In a user's project the marts are the results, so the demo must not replace real ones there. #}
{% macro protect_real_results() %}
    {% if not execute or project_name == 'evimart' or flags.WHICH not in ('run', 'build') %}
        {{ return('') }}
    {% endif %}
    {% set request = fromjson(evimart.get_request_json()) %}
    {% for job, name in {'responders': 'study', 'trials': 'search'}.items() if not request.get(name) %}
        {% set settings_id = 'model.evimart.' ~ name ~ '_settings' %}
        {% set node = graph.nodes.get('model.evimart.' ~ job ~ '_run_info') %}
        {% set run_info = settings_id in selected_resources and adapter.get_relation(node.database, node.schema, node.alias) %}
        {% if run_info and run_query("from " ~ run_info ~ " where name = 'simulated' and value = 'false'").rows %}
            {% do exceptions.raise_compiler_error(
                'Without the var `' ~ name ~ '`, the simulated demo would replace the real results in '
                ~ node.schema ~ '. Set the var in dbt_project.yml, or exclude the package evimart.'
            ) %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{% macro has_publish_plugin() %}
    {{ return(target.get('plugins') and target.plugins | selectattr('module', 'eq', 'evimart.runner.plugin') | list) }}
{% endmacro %}

{% macro list_models(directories) %}
    {{ return(
        graph.nodes.values()
        | selectattr('package_name', 'eq', 'evimart')
        | selectattr('resource_type', 'eq', 'model')
        | selectattr('fqn.1', 'in', directories)
        | rejectattr('config.materialized', 'eq', 'ephemeral')
        | list
    ) }}
{% endmacro %}
