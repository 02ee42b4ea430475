{# An input's metrics. Those of `summaries` and `effects` are measured already, so they have no `type`. #}
{% macro _parse_metrics(place, given, kind) %}
    {% do ab_shrinkage._checked_mapping(place, given) %}
    {% set is_measured_here = kind in ['units', 'exposures'] %}
    {% if is_measured_here and not given %}
        {% do ab_shrinkage._reject(place, 'is empty. Add one, such as  purchase: {type: conversion, column: purchased}') %}
    {% endif %}
    {% set metrics = [] %}
    {% for name, alias in ab_shrinkage._sql_aliases(given | list, 'metric').items() %}
        {% set here = place ~ '.' ~ name %}
        {% set entry = ab_shrinkage._checked_metric_keys(here, given[name] or {}, kind == 'exposures') if is_measured_here
            else ab_shrinkage._checked_mapping(here, given[name] or {}, ['better', 'scale', 'margin']) %}
        {% do metrics.append(ab_shrinkage._parse_metric(here, name, alias, entry)) %}
    {% endfor %}
    {{ return(metrics) }}
{% endmacro %}

{# Checks a metric's keys against what its type allows, on a table of units or on events. #}
{% macro _checked_metric_keys(place, given, on_events) %}
    {% set types = ab_shrinkage._metric_types() %}
    {% if on_events %}
        {% set common_keys = [
            'better', 'scale', 'margin', 'type', 'table', 'at', 'unit', 'where', 'window_days', 'delay_days', 'covariate_days',
        ] %}
        {% set amount_keys, denominator_keys = ['missing', 'cap', 'column'], ['per'] %}
    {% else %}
        {% set common_keys = ['better', 'scale', 'margin', 'type', 'column', 'covariate'] %}
        {% set amount_keys, denominator_keys = ['missing', 'cap'], ['per', 'covariate_per'] %}
    {% endif %}
    {% do ab_shrinkage._checked_mapping(place, given, common_keys + amount_keys + denominator_keys, ['type']) %}
    {% set type = types[ab_shrinkage._checked_choice(place ~ '.type', given.type, types | list)] %}

    {% set known = common_keys + ([] if type.is_rate else amount_keys) + (denominator_keys if type.has_denominator else []) %}
    {% if on_events %}
        {# Either side of a ratio can be the count of events, but not both. #}
        {% set required = ['table', 'at'] + (['column'] if type.has_denominator and 'per' not in given else []) %}
    {% else %}
        {% set required = ['column'] + (['per'] if type.has_denominator else []) + (['covariate'] if 'covariate_per' in given else []) %}
    {% endif %}
    {{ return(ab_shrinkage._checked_mapping(place, given, known, required)) }}
{% endmacro %}

{% macro _parse_metric(place, name, alias, given) %}
    {% set columns = {} %}
    {% for key in ['column', 'per', 'covariate', 'covariate_per', 'at', 'unit'] if key in given %}
        {% do columns.update({key: ab_shrinkage._checked_text(place ~ '.' ~ key, given[key])}) %}
    {% endfor %}
    {% set numbers = {} %}
    {% set rules = {
        'cap': 'fraction', 'margin': 'loss', 'window_days': 'positive', 'delay_days': 'not_negative', 'covariate_days': 'positive',
    } %}
    {% for key, rule in rules.items() %}
        {% do numbers.update({key: ab_shrinkage._checked_number(place ~ '.' ~ key, given[key], rule) if key in given else none}) %}
    {% endfor %}
    {{ return(dict(
        numbers,
        place=place,
        name=ab_shrinkage._checked_label(place, name),
        alias=alias,
        type=ab_shrinkage._metric_types()[given.type] if 'type' in given else none,
        table=given.get('table'),
        where=ab_shrinkage._checked_filter(place ~ '.where', given.where) if 'where' in given else none,
        columns=columns,
        has_covariate='covariate' in given or 'covariate_days' in given,
        better=ab_shrinkage._checked_choice(place ~ '.better', given.get('better', 'higher'), ['higher', 'lower']),
        scale=ab_shrinkage._checked_choice(place ~ '.scale', given.get('scale', 'absolute'), ['absolute', 'relative']),
        missing=ab_shrinkage._checked_choice(place ~ '.missing', given.missing, ['zero', 'drop']) if 'missing' in given else none,
    )) }}
{% endmacro %}
