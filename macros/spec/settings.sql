{# The project-wide vars, checked, with their defaults. #}
{% macro _settings() %}
    {% set methods = ['moments', 'paule_mandel', 'portfolio', 'reml'] %}
    {% set severity = var('shrinkage__severity', none) or {} %}
    {% set severity = ab_shrinkage._checked_mapping('shrinkage__severity', severity, ab_shrinkage._check_names()) %}
    {% for check, level in severity.items() %}
        {% do ab_shrinkage._checked_choice('shrinkage__severity.' ~ check, level, ['info', 'warn', 'error']) %}
    {% endfor %}
    {{ return({
        'version': '0.2.0',
        'method': ab_shrinkage._checked_choice('shrinkage__method', var('shrinkage__method', 'moments'), methods),
        'toward': ab_shrinkage._checked_choice('shrinkage__toward', var('shrinkage__toward', 'auto'), ['auto', 'mean']),
        'confidence': ab_shrinkage._checked_number('shrinkage__confidence', var('shrinkage__confidence', 0.95) | string, 'fraction'),
        'backtest': ab_shrinkage._checked_switch('shrinkage__backtest', var('shrinkage__backtest', false)),
        'plan': var('shrinkage__plan', 'demo_plan' if ab_shrinkage._is_demo() else none),
        'severity': severity,
        'most_segments': 10000,
    }) }}
{% endmacro %}

{# The `enabled` lines of python_models/python/_python.yml say the same, because YAML cannot call a macro. #}
{% macro _has_python() %}
    {% set adapters = ['duckdb', 'postgres_py', 'spark_py', 'snowflake', 'bigquery', 'databricks'] %}
    {{ return(ab_shrinkage._wants_python() and target.type in adapters) }}
{% endmacro %}

{% macro _wants_python() %}
    {{ return(ab_shrinkage._checked_switch('shrinkage__python', var('shrinkage__python', true))) }}
{% endmacro %}

{% macro _check_names() %}
    {{ return([
        'changing_split', 'covariate_mismatch', 'cut_windows', 'dimension_mismatch', 'dimension_totals', 'dropped_nulls',
        'invalid_plan', 'invalid_value', 'label_case', 'lagging_segment', 'mostly_capped', 'mostly_missing',
        'mostly_unusable', 'no_control', 'no_inputs', 'not_yet_exposed', 'null_event_ids', 'null_ids', 'null_values',
        'one_arm_strata', 'one_way_crossing', 'open_ended', 'open_windows', 'outside_dates', 'repeated_key',
        'repeated_unit', 'sample_ratio_mismatch', 'several_arms', 'short_test', 'too_many_segments', 'undated_events',
        'undeclared_dimension', 'unexposed_events', 'unknown_metric', 'unmatched_events', 'unplanned_arm',
        'unplanned_experiment', 'worse_segment',
    ]) }}
{% endmacro %}

{# Whether this package is the root project, and so its own demo. #}
{% macro _is_demo() %}
    {{ return(project_name == 'ab_shrinkage') }}
{% endmacro %}

{# When this dbt command started, in UTC. #}
{% macro _build_time() %}
    {{ return(ab_shrinkage._checked_time('run_started_at', run_started_at or '1970-01-01')) }}
{% endmacro %}
