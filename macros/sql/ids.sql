{# Ids, as `_find_id_column` describes their columns. An id keeps its type, since numbers join faster than text. #}

{# An id as it is written, or null if it is empty. #}
{% macro _as_id(column) %}
    {% if column.family == 'text' %}
        {{ return('nullif(' ~ ab_shrinkage._cast_to('text', column.sql) ~ ", '')") }}
    {% endif %}
    {{ return(ab_shrinkage._as_number(column) if column.family == 'float' else column.sql) }}
{% endmacro %}

{#
    An id that will be joined. Text is trimmed, a UUID is in lower case, and a whole number that was written 1000.0,
    1,000 or 1e+03 is 1000. Other text keeps its case, which can matter.
#}
{% macro _as_tidy_id(column) %}
    {% if column.family != 'text' %}
        {{ return(ab_shrinkage._as_id(column)) }}
    {% endif %}
    {% set text, label = ab_shrinkage._cast_to('text', column.sql), ab_shrinkage._as_label(column) %}
    {% set uuid = '[0-9A-Fa-f]{8}(-?[0-9A-Fa-f]{4}){3}-?[0-9A-Fa-f]{12}' %}
    {# Exponents stop where a float, or Excel's E+ with its six digits, may have rounded the id. #}
    {% set number = '^-?(' ~ [
        '[0-9]{1,28}[.]0*',
        '[1-9][0-9]{0,2}(,[0-9]{3}){1,8}',
        '[1-9]([.][0-9]+(e[+]?|E)|e[+])(0?[0-9]|1[0-4])',
        '[1-9]([.][0-9]+)?E[+](0?[0-9]|10)',
    ] | join('|') ~ ')$' %}
    {# Trimming and regular expressions are slow, so the first two cases take the ids that most tables have. #}
    {{ return([
        'case',
        'when ' ~ text ~ " like '________-____-____-____-____________' then lower(" ~ text ~ ')',
        'when not ' ~ ab_shrinkage._matches(text, '[^-_.0-9a-z]|[.](0*|[0-9]+e[0-9]+)$') ~ ' then ' ~ ab_shrinkage._as_id(column),
        'when ' ~ ab_shrinkage._matches(text, uuid) ~ ' then lower(' ~ label ~ ')',
        'when ' ~ ab_shrinkage._matches(label, number) ~ ' then ' ~ ab_shrinkage._dialect().decimal_text.format(
            'replace(' ~ label ~ ", ',', '')"
        ),
        'else ' ~ label,
        'end',
    ] | join(' ')) }}
{% endmacro %}

{# The macros below take ids that are tidy already. #}
{% macro _id_text(column) %}
    {{ return(column.sql if column.family == 'text' else ab_shrinkage._as_label(column)) }}
{% endmacro %}

{# What ids join on. It has no leading zeros or inner spaces, which rarely tell two ids apart. A UUID has dashes and no braces. #}
{% macro _id_key(column) %}
    {% if column.family != 'text' %}
        {{ return(ab_shrinkage._id_text(column)) }}
    {% endif %}
    {% set id, groups = column.sql, [] %}
    {% for start, length in [(1, 8), (9, 4), (13, 4), (17, 4), (21, 12)] %}
        {% do groups.append('substr(' ~ id ~ ', ' ~ start ~ ', ' ~ length ~ ')') %}
    {% endfor %}
    {{ return([
        'case',
        'when ' ~ id ~ " like '% %' then replace(" ~ id ~ ", ' ', '')",
        'when length(' ~ id ~ ') = 32 then ' ~ groups | join(" || '-' || "),
        'when length(' ~ id ~ ') = 38 and ' ~ id ~ " like '{%}' then substr(" ~ id ~ ', 2, 36)',
        'when length(' ~ id ~ ') < 29 and ' ~ ab_shrinkage._matches(id, '^[0+][0-9]+$')
            ~ ' then ' ~ ab_shrinkage._dialect().decimal_text.format(id),
        'else ' ~ id,
        'end',
    ] | join(' ')) }}
{% endmacro %}

{# A number that still has an exponent has lost its last digits. #}
{% macro _is_rounded_id(sql) %}
    {{ return('length(' ~ sql ~ ') < 29 and ' ~ ab_shrinkage._matches(sql, '^-?[1-9]([.][0-9]+[eE][+]?|[eE][+])[0-9]+$')) }}
{% endmacro %}

{% macro _is_same_id(left, right) %}
    {% set numbers = ['integer', 'decimal', 'float'] %}
    {% if left.family in numbers and right.family in numbers %}
        {{ return(left.sql ~ ' = ' ~ right.sql) }}
    {% endif %}
    {{ return(ab_shrinkage._id_key(left) ~ ' = ' ~ ab_shrinkage._id_key(right)) }}
{% endmacro %}

{% macro _matches(text, pattern) %}
    {{ return(ab_shrinkage._dialect().matches.format(text, "'" ~ pattern ~ "'")) }}
{% endmacro %}
