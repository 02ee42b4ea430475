{# dbt run-operation ab_shrinkage.significance --args '{control_units: ..., ...}' #}
{% macro significance(control_units=none, control_conversions=none, variant_units=none, variant_conversions=none, confidence=none) %}
    {% set confidence = checked_number('confidence', confidence, 'fraction') or settings().confidence %}
    {% set arms = {'is_proportion': 'true'} %}
    {% for arm, units, conversions in [
        ['control', control_units, control_conversions], ['variant', variant_units, variant_conversions]
    ] %}
        {% set units = checked_number(arm ~ '_units', units | string, 'count') %}
        {% set rate = checked_number(arm ~ '_conversions', conversions | string, 'tally') / units %}
        {% if rate > 1 %}
            {% do reject(arm ~ '_conversions', 'is above ' ~ arm ~ '_units. Count each unit that converted once.') %}
        {% endif %}
        {% do arms.update({
            arm ~ '_count': typed(units, 'double'),
            arm ~ '_mean': typed('%.17e' % rate, 'double'),
            arm ~ '_variance': typed('%.17e' % (rate * (1 - rate)), 'double'),
        }) %}
    {% endfor %}
    {% set query %}
        with arms as ({{ literal_rows([arms]) }}),
        {{ compare_arms('arms') }},
        effects as (select *, difference as effect, difference_se as se, 'absolute' as scale from compared),
        {{ test_effects('effects', confidence) }}
        select control_mean, variant_mean, effect, relative_lift, p_value, raw_low, raw_high from tested
    {% endset %}
    {% set control, variant, effect, lift, p_value, low, high = run_query(query)[0] %}
    {% do print('Control rate  {:.4f}%'.format(100 * control)) %}
    {% do print('Variant rate  {:.4f}%'.format(100 * variant)) %}
    {% do print('Effect        {:+.5f} points'.format(100 * effect)) %}
    {% do print('Lift          ' ~ ('none: the control has no conversions' if lift is none else '{:+.1f}%'.format(100 * lift))) %}
    {% if p_value is none %}
        {% do print('There is no p-value or interval, because no outcome varies within an arm.') %}
    {% else %}
        {% do print('p-value       {:.2g}'.format(p_value | float)) %}
        {% do print('{:g}% interval  {:.4f} to {:.4f} points'.format(100 * confidence, 100 * low, 100 * high)) %}
    {% endif %}
{% endmacro %}

{# dbt run-operation ab_shrinkage.sample_size --args '{baseline: 0.05, effect: 0.009, weekly_units: 3000}' #}
{% macro sample_size(baseline=none, effect=none, weekly_units=none, confidence=none, power=0.8) %}
    {% set confidence = checked_number('confidence', confidence, 'fraction') or settings().confidence %}
    {% set power = checked_number('power', power | string, 'fraction') %}
    {% set baseline = checked_number('baseline', baseline | string, 'fraction') %}
    {% set effect = checked_number('effect', effect | string, 'any') %}
    {% set weekly_units = checked_number('weekly_units', weekly_units, 'positive') %}
    {% if effect == 0 or not 0 < baseline + effect < 1 %}
        {% do reject('effect', 'is ' ~ effect ~ '. Give the change in the rate, such as 0.009 for 0.9 points: '
            ~ 'not 0, and with baseline + effect between 0 and 1.') %}
    {% endif %}
    {% set query %}
        with needed as (
            select {{ units_for_rate(typed(baseline, 'double'), typed(effect, 'double'), confidence, power) }} as units
        )
        select units, {{ days_to_fill('units', weekly_units or 0, 7) }} as days_needed from needed
    {% endset %}
    {% set units, days = run_query(query)[0] %}
    {% do print('{:,} per arm, for {:g}% power at {:g}% confidence'.format(units | int, 100 * power, 100 * confidence)) %}
    {% if weekly_units %}
        {% do print('{:,} days at {:,.0f} units a week'.format(days | int, weekly_units)) %}
    {% endif %}
{% endmacro %}
