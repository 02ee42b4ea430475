{% macro prepare_session() %}
    {{ return(ab_shrinkage.dialect().prepare_session) }}
{% endmacro %}

{# Not a warning: under --warn-error that would fail the rest of the user's build. #}
{% macro explain_missing_python() %}
    {% if execute and flags.WHICH in ['run', 'build'] and 'model.ab_shrinkage.shrinkage__segments' not in graph.nodes %}
        {% set way_out = 'Run pip install "./dbt_packages/ab_shrinkage[' ~ target.type ~ ']" and set `type: '
            ~ target.type ~ '_py` in your profile.' if target.type in ['postgres', 'spark']
            else 'For shrunk effects, build on DuckDB, Postgres, Spark, Snowflake, BigQuery or Databricks.' %}
        {% do log('ab_shrinkage: only shrinkage__raw_effects is built, because the Python models are off on the '
            ~ target.type ~ ' adapter. ' ~ way_out, info=true) %}
    {% endif %}
{% endmacro %}
