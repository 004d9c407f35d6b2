{#
    Nothing else reads the private build database, so a model replaces its relation directly. dbt's
    own materializations take five statements to swap it in. They still apply to a model with hooks,
    and in a project that installs evimart as a package.
#}

{% materialization view, adapter = 'duckdb' %}
    {% if pre_hooks or post_hooks %}{{ return(dbt.materialization_view_default()) }}{% endif %}
    {{ drop_relation_if_exists(load_cached_relation(this)) }}
    {% call statement('main', auto_begin=false) %}{{ create_view_as(this, sql) }}{% endcall %}
    {{ return({'relations': [this.incorporate(type='view')]}) }}
{% endmaterialization %}

{% materialization table, adapter = 'duckdb', supported_languages = ['sql', 'python'] %}
    {% if pre_hooks or post_hooks %}{{ return(dbt.materialization_table_duckdb()) }}{% endif %}
    {{ drop_relation_if_exists(load_cached_relation(this)) }}
    {% call statement('main', language=model.language, auto_begin=false) -%}
        {{ create_table_as(false, this, compiled_code, model.language) }}
    {%- endcall %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmaterialization %}
