{# How segments get their names. The same rules serve the stored totals and the rows of single units. #}

{# Buckets count from 1, and each includes its lower edge. A 32-bit 0.7 is under a 64-bit one, so edges take the column's type. #}
{% macro _bucket_number(column, edges) %}
    {% set is_time = edges.holds == 'time' %}
    {% set value = ab_shrinkage._as_utc_time(column) if is_time else ab_shrinkage._as_number(column) %}
    {% set type = column.type if column.type in ab_shrinkage._dialect().small_floats else ab_shrinkage._dialect().types.double %}
    {% set cases = [] %}
    {% for limit in edges.limits %}
        {% set edge = ab_shrinkage._time_literal(limit) if is_time else 'cast(' ~ limit ~ ' as ' ~ type ~ ')' %}
        {% do cases.append('when ' ~ value ~ ' < ' ~ edge ~ ' then ' ~ loop.index) %}
    {% endfor %}
    {{ return('case ' ~ cases | join(' ') ~ ' when ' ~ value ~ ' is not null then ' ~ edges.labels | length ~ ' end') }}
{% endmacro %}

{# The order in which `top` keeps segments: the most analysed units first. #}
{% macro _largest_first(units, label) %}
    {{ return(units ~ ' desc, ' ~ ab_shrinkage._by_code_point(label)) }}
{% endmacro %}

{% macro _unless_beyond_top(is_beyond_top, label) %}
    {{ return('case when ' ~ is_beyond_top ~ " then '(other)' else " ~ label ~ ' end') }}
{% endmacro %}

{#
    A crossed cell reads 'iOS / DE'. Labels that hold the separator could give two cells one name, and then
    they get brackets. `third` is null for a cross of two, and `scope` lists the columns that cells are compared within.
#}
{% macro _crossed_label(first, second, third, scope) -%}
    {%- set plain = first ~ " || ' / ' || " ~ second ~ " || coalesce(' / ' || " ~ third ~ ", '')" -%}
    {%- set bracketed = "'[' || " ~ first ~ " || '] / [' || " ~ second ~ " || coalesce('] / [' || " ~ third ~ ", '') || ']'" -%}
        case
            when
                min({{ bracketed }})
                    over (partition by {{ scope }}, {{ plain }})
                <> max({{ bracketed }})
                    over (partition by {{ scope }}, {{ plain }})
                then {{ bracketed }}
            else {{ plain }}
        end
{%- endmacro %}

{#
    A segment as a reader needs it. 'iOS' stands alone, but '1' and '0 / true' say nothing without their dimensions.
    `segments` has the columns of int_shrinkage__effects, and `crosses` is its dimension's row of stg_shrinkage__inputs.
#}
{% macro _readable_label(segments, crosses) -%}
    {%- set bare_part = "'(^| / )([-+<>=.,: 0-9]+(to[-+.,: 0-9]+)?|true|false|yes|no|y|n|[(]missing[)]|[(]other[)])($| / )'" -%}
    case
        when not {{ ab_shrinkage._dialect().matches.format('lower(' ~ segments ~ '.segment)', bare_part) }} then {{ segments }}.segment
        when {{ crosses }}.first_part is null then {{ ab_shrinkage._named_value(segments ~ '.dimension', segments ~ '.segment') }}
        when {{ segments }}.margin_1 is null
            then
                {{ crosses }}.first_part || ' / ' || {{ crosses }}.second_part || coalesce(' / ' || {{ crosses }}.third_part, '')
                || ' = ' || {{ segments }}.segment
        else
            {{ ab_shrinkage._named_value(crosses ~ '.first_part', segments ~ '.margin_1') }}
            || ' / ' || {{ ab_shrinkage._named_value(crosses ~ '.second_part', segments ~ '.margin_2') }}
            || coalesce(' / ' || {{ ab_shrinkage._named_value(crosses ~ '.third_part', segments ~ '.margin_3') }}, '')
    end
{%- endmacro %}

{# 'newbie = 1', but 'tenure < 30'. #}
{% macro _named_value(name, value) %}
    {{ return(name ~ ' || case when substr(' ~ value ~ ", 1, 1) in ('<', '>') then ' ' else ' = ' end || " ~ value) }}
{% endmacro %}
