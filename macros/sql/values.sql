{# `type` is double, text, bigint, boolean or time. Not dbt.type_float(): that is 32-bit on DuckDB and Spark. #}
{% macro _cast_to(type, expression) %}
    {{ return('cast(' ~ expression ~ ' as ' ~ ab_shrinkage._dialect().types[type] ~ ')') }}
{% endmacro %}

{# A user's text as a SQL literal. #}
{% macro _quoted_text(value) %}
    {% set escaped = namespace(text=value | string) %}
    {% for plain, safe in ab_shrinkage._dialect().escapes %}
        {% set escaped.text = escaped.text.replace(plain, safe) %}
    {% endfor %}
    {{ return("'" ~ escaped.text ~ "'") }}
{% endmacro %}

{% macro _quoted_name(name) %}
    {% set quote, escaped = ab_shrinkage._dialect().quote %}
    {{ return(quote ~ name.replace(quote, escaped) ~ quote) }}
{% endmacro %}

{# Text that sorts by code point, so that ties break the same way on every engine. #}
{% macro _by_code_point(expression) %}
    {{ return(ab_shrinkage._dialect().sortable.format(expression)) }}
{% endmacro %}

{# False for infinities, and for values whose powers would overflow. #}
{% macro _is_finite(expression) %}
    {{ return('abs(' ~ expression ~ ') < 1e40') }}
{% endmacro %}

{% macro _whole_number(expression) %}
    {{ return(ab_shrinkage._cast_to('bigint', 'round(' ~ expression ~ ')')) }}
{% endmacro %}
