{# dbt's own materialization, which builds beside the old table and swaps in one transaction. #}
{% materialization table, adapter='postgres_py', supported_languages=['sql', 'python'] %}
    {{ return(materialization_table_default()) }}
{% endmaterialization %}

{% macro postgres_py__get_create_table_as_sql(temporary, relation, sql) %}
    {% set query = adapter.stage_python_model(compiled_code) if model.get('language') == 'python' else sql %}
    {{ return(create_table_as(temporary, relation, query)) }}
{% endmacro %}
