{#
    An input's dimensions. Each has `parts`, the columns that it reads: one, or the two or three that it crosses.
    A part that names another dimension takes that one's column, lookup and edges, and `ranked_by` names it if it has a `top`.
#}
{% macro _parse_dimensions(place, given, kind) %}
    {% if given is string or given is mapping or given is not iterable %}
        {% do ab_shrinkage._reject(place, "is '" ~ given ~ "', and must be a list, such as [platform, country].") %}
    {% endif %}
    {% set by_name = {} %}
    {% for entry in given %}
        {% set entry = entry if entry is mapping else {'name': entry} %}
        {% set dimension = ab_shrinkage._parse_dimension(place ~ '.' ~ entry.get('name', loop.index), entry, kind) %}
        {% if dimension.name | lower in by_name %}
            {% do ab_shrinkage._reject(dimension.place, 'is listed twice. Remove one, or give it another name and a `column`.') %}
        {% endif %}
        {% do by_name.update({dimension.name | lower: dimension}) %}
    {% endfor %}

    {% set aliases = ab_shrinkage._sql_aliases(by_name.values() | map(attribute='name') | list, 'dimension') %}
    {% set dimensions = [] %}
    {% for dimension in by_name.values() %}
        {% set alias = aliases[dimension.name] %}
        {% do dimensions.append({
            'name': dimension.name,
            'alias': alias,
            'top': dimension.top,
            'is_ordered': dimension.is_ordered,
            'crossed_names': dimension.cross or [],
            'has_margins': dimension.cross is not none and dimension.toward == 'margins',
            'parts': ab_shrinkage._crossed_parts(dimension, alias, by_name) if dimension.cross
                else [dict(dimension.part, alias=alias)],
        }) %}
    {% endfor %}
    {{ return(dimensions) }}
{% endmacro %}

{% macro _parse_dimension(place, given, kind) %}
    {% set plain_keys = ['name', 'column', 'top', 'cross', 'table', 'edges', 'ordered']
        + (['history'] if kind == 'exposures' else [])
        + (['unit'] if 'history' in given or 'table' in given else [])
        + (['valid_from', 'valid_to'] if 'history' in given else []) %}
    {% set given = ab_shrinkage._checked_mapping(place, given, ['name', 'cross', 'toward'] if 'cross' in given else plain_keys, ['name']) %}
    {% for one, another in [('table', 'history'), ('edges', 'top')] if one in given and another in given %}
        {% do ab_shrinkage._reject(place, 'has both `' ~ one ~ '` and `' ~ another ~ '`. Keep one.') %}
    {% endfor %}
    {% set name = ab_shrinkage._checked_text(place, given.name) %}
    {% set top = ab_shrinkage._checked_number(place ~ '.top', given.get('top'), 'count') %}
    {% set is_ordered = 'ordered' in given and ab_shrinkage._checked_switch(place ~ '.ordered', given.ordered) %}
    {{ return({
        'place': place,
        'name': name,
        'top': top,
        'is_ordered': is_ordered,
        'cross': ab_shrinkage._checked_cross(place ~ '.cross', given.cross) if 'cross' in given else none,
        'toward': ab_shrinkage._checked_choice(place ~ '.toward', given.get('toward', 'margins'), ['margins', 'mean']),
        'part': {
            'place': place,
            'column': ab_shrinkage._checked_text(place ~ '.column', given.get('column', name)),
            'lookup': ab_shrinkage._parse_lookup(place, given) if 'history' in given or 'table' in given else none,
            'edges': ab_shrinkage._parse_edges(place ~ '.edges', given.edges) if 'edges' in given else none,
            'is_ordered': is_ordered,
            'ranked_by': name if top else none,
        },
    }) }}
{% endmacro %}

{# Another table that holds a dimension's value: a snapshot (`history`), or one with a row for each id (`table`). #}
{% macro _parse_lookup(place, given) %}
    {% set key = 'history' if 'history' in given else 'table' %}
    {{ return({
        'key': key,
        'table': given[key],
        'unit': ab_shrinkage._checked_text(place ~ '.unit', given.get('unit')),
        'valid_from': ab_shrinkage._checked_text(place ~ '.valid_from', given.get('valid_from', 'dbt_valid_from')),
        'valid_to': ab_shrinkage._checked_text(place ~ '.valid_to', given.get('valid_to', 'dbt_valid_to')),
    }) }}
{% endmacro %}

{# `holds` is number or time, `limits` are the edges as numbers or as text in UTC, and `labels` name the buckets in order. #}
{% macro _parse_edges(place, given) %}
    {% if given is string or given is mapping or given is not iterable or not given %}
        {% do ab_shrinkage._reject(place, "is '" ~ given ~ "', and must be a list, such as [7, 30, 365].") %}
    {% endif %}
    {% set holds = 'time' if ab_shrinkage._parsed_time(given | first) else 'number' %}
    {% set limits, names, labels = [], [], [] %}
    {% for edge in given %}
        {% set limit = ab_shrinkage._checked_time(place, edge) if holds == 'time'
            else ab_shrinkage._checked_number(place, edge | string, 'any') %}
        {% if limits and limit <= limits | last %}
            {% do ab_shrinkage._reject(place, "has '" ~ edge ~ "' after '" ~ names | last ~ "'. List the edges from low to high.") %}
        {% endif %}
        {% set name = (limit | string).removesuffix(' 00:00:00' if holds == 'time' else '.0') %}
        {% do labels.append(names | last ~ ' to ' ~ name if names else '< ' ~ name) %}
        {% do limits.append(limit) %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return({'holds': holds, 'limits': limits, 'labels': labels + ['>= ' ~ names | last]}) }}
{% endmacro %}

{% macro _checked_cross(place, given) %}
    {% set names = given | map('string') | unique | list if given is sequence and given is not string else [] %}
    {% if names | length not in [2, 3] %}
        {% do ab_shrinkage._reject(place, "is '" ~ given ~ "'. List two or three different columns.") %}
    {% endif %}
    {{ return(names) }}
{% endmacro %}

{% macro _crossed_parts(dimension, alias, dimensions_by_name) %}
    {% set place = dimension.place ~ '.cross' %}
    {% set parts = [] %}
    {% for name, part_alias in ab_shrinkage._sql_aliases(dimension.cross, 'part').items() %}
        {% set named = dimensions_by_name.get(name | trim | lower) %}
        {% if named and named.cross %}
            {% do ab_shrinkage._reject(place, "lists '" ~ name ~ "', which is itself crossed. List its columns.") %}
        {% endif %}
        {% set part = named.part if named
            else {'place': place, 'column': name, 'lookup': none, 'edges': none, 'is_ordered': false, 'ranked_by': none} %}
        {% do parts.append(dict(part, alias=alias ~ '__' ~ part_alias)) %}
    {% endfor %}
    {{ return(parts) }}
{% endmacro %}
