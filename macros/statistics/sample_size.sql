{# Both arms fill from `units`, which arrive over `days`. #}
{% macro _days_to_fill(units_per_arm, units, days) %}
    {{ return('ceil(2 * ' ~ units_per_arm ~ ' * ' ~ days ~ ' / nullif(' ~ units ~ ', 0))') }}
{% endmacro %}
