{# Units per arm for a two-sided test. The variances are of one unit, summed over both arms. #}
{% macro units_for_power(effect, null_variance, true_variance, confidence, power=0.8) -%}
    ceil(power(
        ({{ critical_z(confidence) }} * sqrt({{ null_variance }}) + {{ normal_quantile(power) }} * sqrt({{ true_variance }}))
        / case when abs({{ effect }}) > 1e-40 then {{ effect }} end,
        2
    ))
{%- endmacro %}

{# The same for a rate, whose variance is pooled under the null. #}
{% macro units_for_rate(baseline, effect, confidence, power=0.8) -%}
    {%- set midway, moved = '(' ~ baseline ~ ' + ' ~ effect ~ ' / 2)', '(' ~ baseline ~ ' + ' ~ effect ~ ')' -%}
    {{ units_for_power(
        effect,
        '2 * ' ~ midway ~ ' * (1 - ' ~ midway ~ ')',
        baseline ~ ' * (1 - ' ~ baseline ~ ') + ' ~ moved ~ ' * (1 - ' ~ moved ~ ')',
        confidence,
        power,
    ) }}
{%- endmacro %}

{# Both arms fill from `units`, which arrive over `days`. #}
{% macro days_to_fill(units_per_arm, units, days) -%}
    ceil(2 * {{ units_per_arm }} * {{ days }} / nullif({{ units }}, 0))
{%- endmacro %}
