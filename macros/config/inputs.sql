{# The inputs of the given kinds from `shrinkage__inputs`, checked, with their defaults. #}
{% macro inputs(kinds) %}
    {% set given = var('shrinkage__inputs', demo_inputs() if is_demo() else none) or {} %}
    {% set parsed = [] %}
    {% do checked_mapping('shrinkage__inputs', given) %}
    {% for name, spec in given.items() %}
        {% set place = 'shrinkage__inputs.' ~ name %}
        {% if 'kind' not in checked_mapping(place, spec) %}
            {% do checked_mapping(place, spec, input_keys('exposures')[0], ['kind']) %}
        {% endif %}
        {% if checked_choice(place ~ '.kind', spec.kind, ['summaries', 'effects', 'units', 'exposures']) in kinds %}
            {% do parsed.append(parsed_input(place, name, checked_mapping(place, spec, *input_keys(spec.kind)))) %}
        {% endif %}
    {% endfor %}
    {{ return(parsed) }}
{% endmacro %}

{# The known keys, and the required ones. #}
{% macro input_keys(kind) %}
    {% set common = ['kind', 'table', 'control', 'where', 'metrics'] %}
    {% set by_unit = common + ['unit', 'arm', 'experiment', 'dimensions', 'cluster'] %}
    {{ return({
        'units': [by_unit, ['table', 'arm', 'metrics']],
        'exposures': [by_unit + ['at', 'as_of'], ['table', 'unit', 'arm', 'at', 'metrics']],
    }.get(kind, [common, ['table']])) }}
{% endmacro %}

{% macro parsed_input(place, name, spec) %}
    {% set input = {
        'place': place,
        'name': checked_text(place, name),
        'kind': spec.kind,
        'table': spec.table,
        'controls': control_labels(place ~ '.control', spec.get('control', 'control')),
        'as_of': checked_time(place ~ '.as_of', spec.get('as_of') or run_started_at or '1970-01-01'),
        'metrics': [],
        'dimensions': parsed_dimensions(place ~ '.dimensions', spec.get('dimensions', []), spec.kind),
    } %}
    {% for key in ['where', 'unit', 'arm', 'experiment', 'cluster', 'at'] %}
        {% do input.update({key: checked_text(place ~ '.' ~ key, spec.get(key))}) %}
    {% endfor %}
    {% do checked_mapping(place ~ '.metrics', spec.get('metrics', {})) %}
    {% for metric, metric_spec in spec.get('metrics', {}).items() %}
        {% do input.metrics.append(parsed_metric(place ~ '.metrics.' ~ metric, metric, metric_spec or {}, spec.kind)) %}
    {% endfor %}
    {% if input.arm and not input.metrics %}
        {% do reject(place ~ '.metrics', 'is empty. Add one, such as  purchase: {type: conversion, column: purchased}') %}
    {% endif %}
    {{ return(input) }}
{% endmacro %}

{# The lower-case labels that mean the control. YAML reads `off` and `no` as false. #}
{% macro control_labels(place, control) %}
    {% if control is boolean %}
        {{ return(['true', 'on', 'yes'] if control else ['false', 'off', 'no']) }}
    {% endif %}
    {{ return([checked_text(place, control | int if control is number and control % 1 == 0 else control) | lower]) }}
{% endmacro %}
