{#
    Units per arm for a test to be significant on the side of `effect`, when the truth is normal around that with the
    standard deviation `spread`. The test's standard error must solve

        |effect| - critical_z * se = power_z * sqrt(se^2 + spread^2).

    None does if the side itself is less sure than the power. `unit_variance` is of one unit, summed over both arms.
#}
{% macro _units_to_confirm(effect, spread, unit_variance, critical_z, power_z) -%}
    {%- set room = '(power({0}, 2) - power({1} * {2}, 2))'.format(effect, power_z, spread) -%}
        case
            when {{ room }} > 1e-80
                then ceil({{ unit_variance }} * power(
                    ({{ critical_z }} * abs({{ effect }}) + {{ power_z }} * sqrt({{ room }} + power({{ critical_z }} * {{ spread }}, 2)))
                    / {{ room }},
                    2
                ))
        end
{%- endmacro %}

{# Both arms fill from `units`, which arrive over `days`. #}
{% macro _days_to_fill(units_per_arm, units, days) %}
    {{ return('ceil(2 * ' ~ units_per_arm ~ ' * ' ~ days ~ ' / nullif(' ~ units ~ ', 0))') }}
{% endmacro %}
