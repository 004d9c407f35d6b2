{#
    On Spark a view is a global temporary view, and a table is Parquet in the run's scratch
    directory. So a run needs no write access to a catalog, and can't collide with another run.
#}

{% materialization view, adapter = 'spark' %}
    {{ run_hooks(pre_hooks) }}
    {% call statement('main') %}
        create or replace global temporary view {{ this.identifier }} as {{ sql }}
    {% endcall %}
    {{ run_hooks(post_hooks) }}
    {{ return({'relations': []}) }}
{% endmaterialization %}

{% materialization table, adapter = 'spark', supported_languages = ['sql', 'python'] %}
    {% set directory = "'${evimart.scratch}/" ~ this.identifier ~ "'" %}
    {{ run_hooks(pre_hooks) }}
    {% call statement('main') %}
        insert overwrite directory {{ directory }} using parquet select * from ({{ sql }})
    {% endcall %}
    {% call statement('register') %}
        create or replace global temporary view {{ this.identifier }}
        using parquet options (path {{ directory }}, `__globPaths__` 'false')
    {% endcall %}
    {{ run_hooks(post_hooks) }}
    {{ return({'relations': []}) }}
{% endmaterialization %}

{% macro spark__list_schemas(database) %}
    {{ return(run_query("select 'global_temp'")) }}
{% endmacro %}
