{#
    The inputs from `shrinkage__inputs`, checked, with their defaults. This does not look at the warehouse:
    resolve.sql does that, for the inputs that are scanned.
#}
{% macro _declared_inputs(kinds=['summaries', 'effects', 'units', 'exposures']) %}
    {% set given = var('shrinkage__inputs', ab_shrinkage._demo_inputs() if ab_shrinkage._is_demo() else none) or {} %}
    {% do ab_shrinkage._checked_mapping('shrinkage__inputs', given) %}
    {% set keys = ab_shrinkage._input_keys() %}
    {% set aliases = ab_shrinkage._sql_aliases(given | list, 'input') %}
    {% set inputs = [] %}
    {% for name, entry in given.items() %}
        {% set place = 'shrinkage__inputs.' ~ name %}
        {% if 'kind' not in ab_shrinkage._checked_mapping(place, entry) %}
            {# Exposures allow every key, so a misspelt `kind` is named as such. #}
            {% do ab_shrinkage._checked_mapping(place, entry, keys.exposures.known, ['kind']) %}
        {% endif %}
        {% set kind = ab_shrinkage._checked_choice(place ~ '.kind', entry.kind, keys | list) %}
        {% if kind in kinds %}
            {% set checked = ab_shrinkage._checked_mapping(place, entry, keys[kind].known, keys[kind].required) %}
            {% do inputs.append(ab_shrinkage._parse_input(place, name, aliases[name], checked)) %}
        {% endif %}
    {% endfor %}
    {{ return(inputs) }}
{% endmacro %}

{% macro _input_keys() %}
    {% set common = ['kind', 'table', 'control', 'where', 'metrics'] %}
    {% set by_unit = common + ['unit', 'arm', 'experiment', 'dimensions', 'cluster', 'strata'] %}
    {{ return({
        'summaries': {'known': common, 'required': ['table']},
        'effects': {'known': common, 'required': ['table']},
        'units': {'known': by_unit, 'required': ['table', 'arm', 'metrics']},
        'exposures': {'known': by_unit + ['at', 'as_of', 'identity'], 'required': ['table', 'unit', 'arm', 'at', 'metrics']},
    }) }}
{% endmacro %}

{% macro _parse_input(place, name, alias, given) %}
    {% if given.kind == 'effects' and 'control' in given %}
        {% do ab_shrinkage._reject(place ~ '.control', 'has no meaning for `kind: effects`, where every row is already a '
            ~ "variant's difference from the control. Remove it. If the table has rows for the control, filter them with `where`.") %}
    {% endif %}
    {% set columns = {} %}
    {% for key in ['unit', 'arm', 'experiment', 'cluster', 'strata', 'at'] %}
        {% do columns.update({key: ab_shrinkage._checked_text(place ~ '.' ~ key, given.get(key))}) %}
    {% endfor %}
    {{ return({
        'place': place,
        'name': ab_shrinkage._checked_label(place, name),
        'alias': alias,
        'kind': given.kind,
        'table': given.table,
        'where': ab_shrinkage._checked_filter(place ~ '.where', given.get('where')),
        'columns': columns,
        'control_labels': ab_shrinkage._parse_control(place ~ '.control', given.get('control', 'control')),
        'as_of': ab_shrinkage._checked_time(place ~ '.as_of', given.as_of) if given.get('as_of') else none,
        'identity': ab_shrinkage._parse_identity(place ~ '.identity', given.identity, columns.unit) if 'identity' in given else none,
        'dimensions': ab_shrinkage._parse_dimensions(place ~ '.dimensions', given.get('dimensions', []), given.kind),
        'metrics': ab_shrinkage._parse_metrics(place ~ '.metrics', given.get('metrics', {}), given.kind),
    }) }}
{% endmacro %}

{% macro _parse_identity(place, given, unit) %}
    {% set given = ab_shrinkage._checked_mapping(place, given, ['table', 'other'], ['table', 'other']) %}
    {% set other = ab_shrinkage._checked_text(place ~ '.other', given.other) %}
    {% if ab_shrinkage._loose_matches(other, [unit]) %}
        {% do ab_shrinkage._reject(place ~ '.other', "is '" ~ other ~ "', like the input's `unit`. Name the map's second id column.") %}
    {% endif %}
    {{ return({'place': place, 'table': given.table, 'other': other}) }}
{% endmacro %}

{# The lower-case labels that mean the control. YAML reads `off` and `no` as false. #}
{% macro _parse_control(place, control) %}
    {% if control is boolean %}
        {{ return(['true', 'on', 'yes'] if control else ['false', 'off', 'no']) }}
    {% endif %}
    {% set is_whole_number = control is number and control % 1 == 0 %}
    {{ return([ab_shrinkage._checked_label(place, control | int if is_whole_number else control) | lower]) }}
{% endmacro %}
