{#
    Units per arm for a two-sided test. The variances are of one unit, summed over both arms: with no effect,
    and with this one. `critical_z` and `power_z` are the normal quantiles of the confidence and the power.
#}
{% macro _units_for_power(effect, null_variance, true_variance, critical_z, power_z) %}
    {% set spread = critical_z ~ ' * sqrt(' ~ null_variance ~ ') + ' ~ power_z ~ ' * sqrt(' ~ true_variance ~ ')' %}
    {{ return('ceil(power((' ~ spread ~ ') / case when abs(' ~ effect ~ ') > 1e-40 then ' ~ effect ~ ' end, 2))') }}
{% endmacro %}

{# The same for a rate, whose variance follows from the rate itself. #}
{% macro _units_for_rate(baseline, effect, critical_z, power_z) %}
    {% set null_variance = '2 * ({0} + {1} / 2) * (1 - ({0} + {1} / 2))'.format(baseline, effect) %}
    {% set true_variance = '{0} * (1 - {0}) + ({0} + {1}) * (1 - ({0} + {1}))'.format(baseline, effect) %}
    {{ return(ab_shrinkage._units_for_power(effect, null_variance, true_variance, critical_z, power_z)) }}
{% endmacro %}

{# Both arms fill from `units`, which arrive over `days`. #}
{% macro _days_to_fill(units_per_arm, units, days) %}
    {{ return('ceil(2 * ' ~ units_per_arm ~ ' * ' ~ days ~ ' / nullif(' ~ units ~ ', 0))') }}
{% endmacro %}
