{# Ways to read a column, as `_find_column` describes it. The family 'label' is text that is tidy already,
   and a 'bucket' is a number that picks one of its `labels`. #}

{# The same text on every engine, trimmed, with plain spaces, and null if empty. #}
{% macro _as_label(column) %}
    {% set sql, engine = column.sql, ab_shrinkage._dialect() %}
    {% set text = 'cast(' ~ sql ~ ' as ' ~ engine.types.text ~ ')' %}
    {% if column.family == 'label' %}
        {{ return(sql) }}
    {% elif column.family == 'bucket' %}
        {% set cases = [] %}
        {% for label in column.labels %}
            {% do cases.append('when ' ~ loop.index ~ ' then ' ~ ab_shrinkage._quoted_text(label)) %}
        {% endfor %}
        {{ return('case ' ~ sql ~ ' ' ~ cases | join(' ') ~ ' end') }}
    {% elif column.family in ['integer', 'absent'] %}
        {{ return(text) }}
    {% elif column.family == 'boolean' %}
        {{ return('case when ' ~ sql ~ " then 'true' when not " ~ sql ~ " then 'false' end") }}
    {% elif column.family in ['decimal', 'float'] %}
        {{ return('case when abs(' ~ sql ~ ') < 1e28 then ' ~ engine.decimal_text.format(sql)
            ~ ' when ' ~ ab_shrinkage._as_number(column) ~ ' is not null then ' ~ text ~ ' end') }}
    {% elif column.family in ['date', 'timestamp'] %}
        {% set shape = 'YYYY-MM-DD' if column.family == 'date' else 'YYYY-MM-DD hh:mm:ss' %}
        {{ return('substr(' ~ engine.time_text.format(ab_shrinkage._as_utc_time(column)) ~ ', 1, ' ~ shape | length ~ ')') }}
    {% endif %}
    {% set blanks = "' ' || chr(9) || chr(10) || chr(13)" %}
    {{ return('nullif(' ~ engine.trim.format('replace(' ~ text ~ ", chr(160), ' ')", blanks) ~ ", '')") }}
{% endmacro %}

{# A dimension's value as a segment's label. #}
{% macro _as_segment(column) %}
    {{ return(column.sql if column.family == 'label' else 'coalesce(' ~ ab_shrinkage._as_label(column) ~ ", '(missing)')") }}
{% endmacro %}

{# A double. NaN is how data frames write a missing value, so it becomes null. #}
{% macro _as_number(column, keeps_nan=false) %}
    {% if column.family == 'boolean' %}
        {{ return(ab_shrinkage._cast_to('double', 'case when ' ~ column.sql ~ ' then 1 when not ' ~ column.sql ~ ' then 0 end')) }}
    {% endif %}
    {% set double = ab_shrinkage._cast_to('double', column.sql) %}
    {{ return(ab_shrinkage._dialect().without_nan.format(double) if column.family == 'float' and not keeps_nan else double) }}
{% endmacro %}

{# A time without a zone is read as UTC, whatever the session's zone. #}
{% macro _as_utc_time(column) %}
    {% set engine = ab_shrinkage._dialect() %}
    {% if column.family == 'absent' %}
        {{ return(ab_shrinkage._cast_to('time', 'null')) }}
    {% endif %}
    {{ return(engine.utc_time.get(column.type, engine.utc_time.other).format(column.sql)) }}
{% endmacro %}

{# For the time at which something happened. Nothing happens at infinity, so that is no time. #}
{% macro _as_finite_time(column) %}
    {{ return(ab_shrinkage._dialect().finite_time.format(ab_shrinkage._as_utc_time(column))) }}
{% endmacro %}

{# An item of an `order by` that sorts the same way on every engine. #}
{% macro _as_sort_key(column) %}
    {% set is_text = column.family == 'text' %}
    {{ return((ab_shrinkage._by_code_point(ab_shrinkage._cast_to('text', column.sql)) if is_text else column.sql) ~ ' asc nulls last') }}
{% endmacro %}
