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

{% macro parsed_metric(place, name, given, kind) %}
    {% set known, required = ['better', 'scale'], [] %}
    {% if kind in ['units', 'exposures'] %}
        {% set on_events = kind == 'exposures' %}
        {% set source = ['table', 'at', 'unit', 'where', 'window_days', 'delay_days', 'covariate_days'] if on_events else ['column', 'covariate'] %}
        {% set amount = ['missing', 'cap'] + (['column'] if on_events else []) %}
        {% set by_type = {'conversion': [], 'mean': amount, 'ratio': amount + ['per'] + ([] if on_events else ['covariate_per'])} %}
        {% do checked_mapping(place, given, known + ['type'] + source + by_type.ratio, ['type']) %}
        {% set known = known + ['type'] + source + by_type[checked_choice(place ~ '.type', given.type, by_type | list)] %}
        {% set required = ['table', 'at'] if on_events else ['column'] %}
        {% if given.type == 'ratio' and not (on_events and 'per' in given) %}
            {% do required.append('column' if on_events else 'per') %}
        {% endif %}
        {% if 'covariate_per' in given %}
            {% do required.append('covariate') %}
        {% endif %}
    {% endif %}
    {% set spec = checked_mapping(place, given, known, required) %}
    {% set metric = {
        'place': place,
        'name': checked_text(place, name),
        'type': spec.get('type'),
        'table': spec.get('table'),
        'better': checked_choice(place ~ '.better', spec.get('better', 'higher'), ['higher', 'lower']),
        'scale': checked_choice(place ~ '.scale', spec.get('scale', 'absolute'), ['absolute', 'relative']),
        'missing': checked_choice(place ~ '.missing', spec.missing, ['zero', 'drop']) if 'missing' in spec else none,
    } %}
    {% for key in ['column', 'per', 'covariate', 'covariate_per', 'at', 'unit', 'where'] %}
        {% do metric.update({key: checked_text(place ~ '.' ~ key, spec[key]) if key in spec else none}) %}
    {% endfor %}
    {% for key, rule in {'cap': 'fraction', 'window_days': 'positive', 'delay_days': 'not_negative', 'covariate_days': 'positive'}.items() %}
        {% do metric.update({key: checked_number(place ~ '.' ~ key, spec[key], rule) if key in spec else none}) %}
    {% endfor %}
    {{ return(metric) }}
{% endmacro %}

{# Each dimension has `parts`: itself, or the dimensions and columns that it crosses. #}
{% macro parsed_dimensions(place, given, kind) %}
    {% if given is string or given is mapping or given is not iterable %}
        {% do reject(place, "is '" ~ given ~ "', and must be a list, such as [platform, country].") %}
    {% endif %}
    {% set declared = {} %}
    {% for entry in given %}
        {% set spec = entry if entry is mapping else {'name': entry} %}
        {% set here = place ~ '.' ~ spec.get('name', loop.index) %}
        {% set known = ['name', 'cross', 'toward'] if 'cross' in spec
            else ['name', 'column', 'top', 'cross'] + (['history'] if kind == 'exposures' else [])
            + (['unit', 'valid_from', 'valid_to'] if 'history' in spec else []) %}
        {% set spec = checked_mapping(here, spec, known, ['name']) %}
        {% set name = checked_text(here, spec.name) %}
        {% if name | lower in declared %}
            {% do reject(here, 'is listed twice. Remove one, or give it another name and a `column`.') %}
        {% endif %}
        {% do declared.update({name | lower: {
            'place': here,
            'number': loop.index,
            'name': name,
            'column': checked_text(here ~ '.column', spec.get('column', name)),
            'top': checked_number(here ~ '.top', spec.get('top'), 'count'),
            'history': spec.get('history'),
            'unit': checked_text(here ~ '.unit', spec.get('unit')),
            'valid_from': checked_text(here ~ '.valid_from', spec.get('valid_from', 'dbt_valid_from')),
            'valid_to': checked_text(here ~ '.valid_to', spec.get('valid_to', 'dbt_valid_to')),
            'cross': spec.get('cross'),
            'toward': checked_choice(here ~ '.toward', spec.get('toward', 'margins'), ['margins', 'mean']),
        }}) %}
    {% endfor %}

    {% set dimensions = [] %}
    {% for dimension in declared.values() %}
        {% set cross, parts = dimension.cross, [] %}
        {% if cross is not none and (cross is string or cross is not sequence or cross | map('string') | unique | list | length not in [2, 3]) %}
            {% do reject(dimension.place ~ '.cross', "is '" ~ cross ~ "'. List two or three different columns.") %}
        {% endif %}
        {% for name in (cross or []) | map('string') | unique %}
            {% set part = declared.get(name | trim | lower, {'place': dimension.place ~ '.cross', 'column': name}) %}
            {% if part.get('cross') %}
                {% do reject(dimension.place ~ '.cross', "lists '" ~ name ~ "', which is itself crossed. List its columns.") %}
            {% endif %}
            {% do parts.append(dict(part)) %}
        {% endfor %}
        {% do dimensions.append(dict(dimension, parts=parts or [dict(dimension)])) %}
        {% for part in dimensions[-1].parts %}
            {% do part.update(alias='dimension_' ~ dimension.number ~ ('_' ~ loop.index if cross else '')) %}
        {% endfor %}
    {% endfor %}
    {{ return(dimensions) }}
{% endmacro %}
