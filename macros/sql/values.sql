{# Not dbt.type_float(): that is 32-bit on DuckDB and Spark. #}
{% macro typed(expression, type) %}
    {{ return('cast(' ~ expression ~ ' as ' ~ dialect().types[type] ~ ')') }}
{% endmacro %}

{# A user's text as a SQL literal. #}
{% macro text(value) %}
    {% set escaped = namespace(value=value | string) %}
    {% for plain, safe in dialect().escapes %}
        {% set escaped.value = escaped.value.replace(plain, safe) %}
    {% endfor %}
    {{ return("'" ~ escaped.value ~ "'") }}
{% endmacro %}

{% macro identifier(name) %}
    {% set quote, escaped = dialect().quote %}
    {{ return(quote ~ name.replace(quote, escaped) ~ quote) }}
{% endmacro %}

{# Text that sorts by code point, so that ties break the same way on every engine. #}
{% macro sortable(expression) %}
    {{ return(dialect().sortable.format(expression)) }}
{% endmacro %}

{# The macros below take a column as `find_column` describes it. #}

{# The same text on every engine, trimmed, and null if empty. #}
{% macro label(column) %}
    {% set sql, engine = column.sql, dialect() %}
    {% if column.kind == 'boolean' %}
        {{ return('case when ' ~ sql ~ " then 'true' when not " ~ sql ~ " then 'false' end") }}
    {% elif column.kind == 'integer' %}
        {{ return(typed(sql, 'text')) }}
    {% elif column.kind in ['decimal', 'float'] %}
        {{ return('case when abs(' ~ sql ~ ') < 1e28 then ' ~ engine.decimal_text.format(sql)
            ~ ' when ' ~ number(column) ~ ' is not null then ' ~ typed(sql, 'text') ~ ' end') }}
    {% elif column.kind in ['date', 'timestamp'] %}
        {{ return('substr(' ~ engine.time_text.format(micros(column)) ~ ', 1, ' ~ (10 if column.kind == 'date' else 19) ~ ')') }}
    {% endif %}
    {% set blanks = "' ' || chr(9) || chr(10) || chr(13) || chr(160)" %}
    {{ return('nullif(' ~ engine.trim.format(typed(sql, 'text'), blanks) ~ ", '')") }}
{% endmacro %}

{# An id keeps its type, since numbers join faster than text. #}
{% macro id(column) %}
    {{ return('nullif(' ~ typed(column.sql, 'text') ~ ", '')" if column.kind == 'text' else column.sql) }}
{% endmacro %}

{# A double. NaN is how data frames write a missing value, so it becomes null. #}
{% macro number(column, keep_nan=false) %}
    {% if column.kind == 'boolean' %}
        {{ return(typed('case when ' ~ column.sql ~ ' then 1 when not ' ~ column.sql ~ ' then 0 end', 'double')) }}
    {% endif %}
    {% set double = typed(column.sql, 'double') %}
    {{ return(dialect().without_nan.format(double) if column.kind == 'float' and not keep_nan else double) }}
{% endmacro %}

{# Microseconds since 1970, whatever the session's zone. A time without a zone is read as UTC. #}
{% macro micros(column) %}
    {% if column.kind == 'absent' %}
        {{ return(typed('null', 'bigint')) }}
    {% endif %}
    {% set by_type = dialect().micros %}
    {{ return(by_type.get(column.type, by_type.other).format(column.sql)) }}
{% endmacro %}

{% macro days_in_micros(days) %}
    {{ return((days * 86400000000) | round | int) }}
{% endmacro %}

{# False for infinities, and for values whose powers would overflow. #}
{% macro is_finite(expression) %}
    {{ return('abs(' ~ expression ~ ') < 1e40') }}
{% endmacro %}

{% macro whole_number(expression) %}
    {{ return(typed('round(' ~ expression ~ ')', 'bigint')) }}
{% endmacro %}
