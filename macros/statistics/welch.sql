{# The degrees of freedom of Welch's t-test. It is null if an arm has one observation. #}
{% macro _welch_df(control_squared_se, control_count, variant_squared_se, variant_count) -%}
    {%- set squared_se = 'nullif(' ~ control_squared_se ~ ' + ' ~ variant_squared_se ~ ', 0)' -%}
            1 / (
                power({{ control_squared_se }} / {{ squared_se }}, 2) / nullif({{ control_count }} - 1, 0)
                + power({{ variant_squared_se }} / {{ squared_se }}, 2) / nullif({{ variant_count }} - 1, 0)
            )
{%- endmacro %}
