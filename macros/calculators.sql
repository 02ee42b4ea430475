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

{# dbt run-operation ab_shrinkage.sample_size --args '{baseline: 0.05, effect: 0.009, weekly_units: 3000}' #}
{% macro sample_size(baseline=none, effect=none, weekly_units=none, confidence=none, power=0.8) %}
    {% set confidence = ab_shrinkage._checked_number('confidence', confidence, 'fraction') or ab_shrinkage._settings().confidence %}
    {% set power = ab_shrinkage._checked_number('power', power | string, 'fraction') %}
    {% set baseline = ab_shrinkage._checked_number('baseline', baseline | string, 'fraction') %}
    {% set effect = ab_shrinkage._checked_number('effect', effect | string, 'any') %}
    {% set weekly_units = ab_shrinkage._checked_number('weekly_units', weekly_units, 'positive') %}
    {% if effect == 0 or not 0 < baseline + effect < 1 %}
        {% do ab_shrinkage._reject('effect', 'is ' ~ effect ~ '. Give the change in the rate, such as 0.009 for 0.9 points: '
            ~ 'not 0, and with baseline + effect between 0 and 1.') %}
    {% endif %}
    {% set units_needed = ab_shrinkage._units_for_rate(
        ab_shrinkage._cast_to('double', baseline),
        ab_shrinkage._cast_to('double', effect),
        ab_shrinkage._critical_z(confidence),
        ab_shrinkage._normal_quantile(power),
    ) %}
    {% set query %}
        with needed as (select {{ units_needed }} as units)
        select units, {{ ab_shrinkage._days_to_fill('units', weekly_units or 0, 7) }} as days_needed from needed
    {% endset %}
    {% set units, days = run_query(query) | first %}
    {% do print('{:,} per arm, for {:g}% power at {:g}% confidence'.format(units | int, 100 * power, 100 * confidence)) %}
    {% if weekly_units %}
        {% do print('{:,} days at {:,.0f} units a week'.format(days | int, weekly_units)) %}
    {% endif %}
{% endmacro %}
