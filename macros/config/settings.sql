{# The project-wide vars, checked, with their defaults. #}
{% macro settings() %}
    {% set severity = checked_mapping('shrinkage__severity', var('shrinkage__severity', none) or {}, check_names()) %}
    {% for check, level in severity.items() %}
        {% do checked_choice('shrinkage__severity.' ~ check, level, ['info', 'warn', 'error']) %}
    {% endfor %}
    {{ return({
        'version': '0.1.0',
        'method': checked_choice(
            'shrinkage__method', var('shrinkage__method', 'moments'), ['moments', 'paule_mandel', 'portfolio', 'reml']
        ),
        'confidence': checked_number('shrinkage__confidence', var('shrinkage__confidence', 0.95) | string, 'fraction'),
        'backtest': checked_choice(
            'shrinkage__backtest', var('shrinkage__backtest', false) | lower, ['true', 'false']
        ) == 'true',
        'plan': var('shrinkage__plan', 'demo_plan' if is_demo() else none),
        'severity': severity,
        'most_segments': 10000,
    }) }}
{% endmacro %}

{% macro check_names() %}
    {{ return([
        'dimension_mismatch', 'dimension_totals', 'dropped_nulls', 'invalid_plan', 'invalid_value', 'label_case',
        'mostly_missing', 'no_control', 'not_yet_exposed', 'null_ids', 'null_values', 'open_windows', 'repeated_key',
        'repeated_unit', 'sample_ratio_mismatch', 'several_arms', 'short_test', 'too_many_segments', 'undated_events',
        'undeclared_dimension', 'unknown_metric', 'unplanned_arm', 'unplanned_experiment', 'worse_segment',
    ]) }}
{% endmacro %}

{# Whether this package is the root project, and so its own demo. #}
{% macro is_demo() %}
    {{ return(project_name == 'ab_shrinkage') }}
{% endmacro %}
