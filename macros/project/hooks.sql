{# The pre-hook of every model. dbt also renders it while parsing, just before it reads the model's YAML. #}
{% macro _before_model() %}
    {% if not execute %}
        {% do ab_shrinkage._keep_tables_under_project_default() %}
    {% endif %}
    {{ return(ab_shrinkage._dialect().prepare_session) }}
{% endmacro %}

{# A failing data test gives only a count, so the messages are printed as their table is built. #}
{% macro _print_findings(only_checks=none) %}
    {% if execute and flags.WHICH in ['run', 'build'] %}
        {% set most_printed = 10 %}
        {% set query %}
            select severity, check_name, message
            from {{ this }}
            where severity <> 'info'{{ " and check_name in ('" ~ only_checks | join("', '") ~ "')" if only_checks }}
            order by severity, check_name, message
            limit {{ most_printed + 1 }}
        {% endset %}
        {% for severity, check_name, message in run_query(query) %}
            {% set line = '[' ~ severity ~ '] ' ~ check_name ~ ': ' ~ message %}
            {% do log('ab_shrinkage: ' ~ (line if loop.index <= most_printed else 'More are in shrinkage__checks.'), info=true) %}
        {% endfor %}
    {% endif %}
{% endmacro %}

{# Not a warning: under --warn-error that would fail the rest of the user's build. #}
{% macro _explain_missing_python() %}
    {% if execute and flags.WHICH in ['run', 'build'] and not ab_shrinkage._has_python() %}
        {% if not ab_shrinkage._wants_python() %}
            {% set cause = 'shrinkage__python is false.' %}
        {% elif target.type in ['postgres', 'spark'] %}
            {% set cause = 'the ' ~ target.type ~ ' adapter has no Python models. Run pip install "./dbt_packages/ab_shrinkage['
                ~ target.type ~ ']" and set `type: ' ~ target.type ~ '_py` in your profile.' %}
        {% else %}
            {% set cause = 'the Python models do not run on ' ~ target.type
                ~ '. They do on DuckDB, Postgres, Spark, Snowflake, BigQuery and Databricks.' %}
        {% endif %}
        {% do log('ab_shrinkage: the shrunk columns will be null, because ' ~ cause, info=true) %}
    {% endif %}
{% endmacro %}
