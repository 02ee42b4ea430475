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
