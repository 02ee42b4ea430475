{# dbt run-operation ab_shrinkage.significance --args '{control_units: ..., ...}' #}
{% macro significance(control_units=none, control_conversions=none, variant_units=none, variant_conversions=none, confidence=none) %}
    {% set confidence = ab_shrinkage._checked_number('confidence', confidence, 'fraction') or ab_shrinkage._settings().confidence %}
    {% set control = ab_shrinkage._checked_arm('control', control_units, control_conversions) %}
    {% set variant = ab_shrinkage._checked_arm('variant', variant_units, variant_conversions) %}
    {% set effect = variant.rate - control.rate %}
    {% set half_width = ab_shrinkage._critical_z(confidence) * (control.squared_se + variant.squared_se) ** 0.5 %}

    {% do print('Control rate  {:.4f}%'.format(100 * control.rate)) %}
    {% do print('Variant rate  {:.4f}%'.format(100 * variant.rate)) %}
    {% do print('Effect        {:+.5f} points'.format(100 * effect)) %}
    {% set lift = '{:+.1f}%'.format(100 * effect / control.rate) if control.rate else 'none: the control has no conversions' %}
    {% do print('Lift          ' ~ lift) %}
    {% if half_width == 0 %}
        {% do print('There is no p-value or interval, because no outcome varies within an arm.') %}
    {% else %}
        {% set z_of_rates = ab_shrinkage._z_of_rates(control.rate_sql, control.units_sql, variant.rate_sql, variant.units_sql) %}
        {% set low, high = effect - half_width, effect + half_width %}
        {% set query %}
            with tested as (select abs({{ z_of_rates }}) as z_size)
            select {{ ab_shrinkage._two_sided_p('z_size') }} as p_value from tested
        {% endset %}
        {% do print('p-value       {:.2g}'.format(run_query(query) | first | first | float)) %}
        {% do print('{:g}% interval  {:.4f} to {:.4f} points'.format(100 * confidence, 100 * low, 100 * high)) %}
    {% endif %}
{% endmacro %}

{% macro _checked_arm(arm, units, conversions) %}
    {% set units = ab_shrinkage._checked_number(arm ~ '_units', units | string, 'count') %}
    {% set rate = ab_shrinkage._checked_number(arm ~ '_conversions', conversions | string, 'tally') / units %}
    {% if rate > 1 %}
        {% do ab_shrinkage._reject(arm ~ '_conversions', 'is above ' ~ arm ~ '_units. Count each unit that converted once.') %}
    {% endif %}
    {{ return({
        'rate': rate,
        'squared_se': rate * (1 - rate) / units,
        'rate_sql': ab_shrinkage._cast_to('double', '%.17e' % rate),
        'units_sql': ab_shrinkage._cast_to('double', units),
    }) }}
{% endmacro %}

{#
    dbt run-operation ab_shrinkage.sample_size --args '{baseline: 0.05, effect: 0.009, weekly_units: 3000}'
    dbt run-operation ab_shrinkage.sample_size --args '{mean: 3.2, standard_deviation: 18, effect: 0.16}'
#}
{% macro sample_size(baseline=none, effect=none, weekly_units=none, confidence=none, power=0.8, mean=none, standard_deviation=none) %}
    {% set confidence = ab_shrinkage._checked_number('confidence', confidence, 'fraction') or ab_shrinkage._settings().confidence %}
    {% set power = ab_shrinkage._checked_number('power', power | string, 'fraction') %}
    {% set effect = ab_shrinkage._checked_number('effect', effect | string, 'any') %}
    {% set weekly_units = ab_shrinkage._checked_number('weekly_units', weekly_units, 'positive') %}
    {% set mean = ab_shrinkage._checked_number('mean', mean, 'any') %}
    {% set critical_z, power_z = ab_shrinkage._critical_z(confidence), ab_shrinkage._normal_quantile(power) %}
    {% if baseline is none and standard_deviation is none %}
        {% do ab_shrinkage._reject('sample_size', 'needs baseline for a rate, such as 0.05, or standard_deviation for a mean.') %}
    {% elif mean is none and standard_deviation is none %}
        {% set units_needed = ab_shrinkage._sample_size_of_rate(baseline, effect, critical_z, power_z) %}
    {% elif baseline is none %}
        {% set units_needed = ab_shrinkage._sample_size_of_mean(standard_deviation, effect, critical_z, power_z) %}
    {% else %}
        {% do ab_shrinkage._reject('baseline', 'is for a rate. Give either that, or mean and standard_deviation.') %}
    {% endif %}
    {% set query %}
        with needed as (select {{ ab_shrinkage._cast_to('double', units_needed) }} as units)
        select units, {{ ab_shrinkage._days_to_fill('units', weekly_units or 0, 7) }} as days_needed from needed
    {% endset %}
    {% set units, days = run_query(query) | first %}
    {% do print('{:,} per arm, for {:g}% power at {:g}% confidence'.format(units | int, 100 * power, 100 * confidence)) %}
    {% if mean %}
        {% do print('The effect is a lift of {:+.3g}%'.format(100 * effect / mean | abs)) %}
    {% endif %}
    {% if weekly_units %}
        {% do print('{:,} days at {:,.0f} units a week'.format(days | int, weekly_units)) %}
    {% endif %}
{% endmacro %}

{% macro _sample_size_of_rate(baseline, effect, critical_z, power_z) %}
    {% set baseline = ab_shrinkage._checked_number('baseline', baseline | string, 'fraction') %}
    {% if effect == 0 or not 0 < baseline + effect < 1 %}
        {% do ab_shrinkage._reject('effect', 'is ' ~ effect ~ '. Give the change in the rate, such as 0.009 for 0.9 points: '
            ~ 'not 0, and with baseline + effect between 0 and 1.') %}
    {% endif %}
    {# The variances are of one unit, summed over both arms: with no effect, and with this one. #}
    {% set midway, moved = baseline + effect / 2, baseline + effect %}
    {% set null_variance, true_variance = 2 * midway * (1 - midway), baseline * (1 - baseline) + moved * (1 - moved) %}
    {{ return((((critical_z * null_variance ** 0.5 + power_z * true_variance ** 0.5) / effect) ** 2) | round(0, 'ceil')) }}
{% endmacro %}

{% macro _sample_size_of_mean(standard_deviation, effect, critical_z, power_z) %}
    {% set standard_deviation = ab_shrinkage._checked_number('standard_deviation', standard_deviation | string, 'positive') %}
    {% if effect == 0 %}
        {% do ab_shrinkage._reject('effect', "is 0. Give the change in the mean, in the metric's own unit.") %}
    {% endif %}
    {# The last term allows for the t-test (Guenther, 1981). #}
    {{ return((2 * ((critical_z + power_z) * standard_deviation / effect) ** 2 + critical_z ** 2 / 4) | round(0, 'ceil')) }}
{% endmacro %}
