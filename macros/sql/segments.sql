{# How segments get their names. The same rules serve the stored totals and the rows of single units. #}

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
