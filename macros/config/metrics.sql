{# One metric, checked against the keys that its type and its kind of input allow. #}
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
