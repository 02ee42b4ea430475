{# The two-proportion z-test, which takes the variance that the arms would have if they shared one rate. #}
{% macro _z_of_rates(control_rate, control_units, variant_rate, variant_units) -%}
    {%- set shared_rate = '({0} * {1} + {2} * {3}) / ({1} + {3})'.format(control_rate, control_units, variant_rate, variant_units) -%}
                ({{ variant_rate }} - {{ control_rate }}) / sqrt(
                    {{ shared_rate }}
                    * (1 - {{ shared_rate }})
                    * (1 / {{ control_units }} + 1 / {{ variant_units }})
                )
{%- endmacro %}
