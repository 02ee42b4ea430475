{# A part's `sql` reads the user's column. The scan carries that as `raw`, and as `label` once it is tidied. #}
{% macro _resolve_dimension(dimension, input_table, tables) %}
    {% set parts = [] %}
    {% for part in dimension.parts %}
        {% set table = tables[part.lookup.table | string] if part.lookup else input_table %}
        {% set column = ab_shrinkage._find_column(table, part.place, part.column, part.edges.holds if part.edges else 'anything') %}
        {% if part.is_ordered and not part.edges and table.columns is not none and column.family == 'text' %}
            {% do ab_shrinkage._reject_unless_blank(table, part.place ~ '.ordered', column, 'number') %}
        {% endif %}
        {% do parts.append(dict(
            part,
            sql=ab_shrinkage._bucket_number(column, part.edges) if part.edges else column.sql,
            raw={'sql': part.alias ~ '__raw', 'family': 'bucket', 'labels': part.edges.labels} if part.edges
                else dict(column, sql=part.alias ~ '__raw'),
            label={'sql': part.alias ~ '__label', 'family': 'label'},
        )) %}
    {% endfor %}
    {{ return(dict(dimension, parts=parts)) }}
{% endmacro %}

{# The other tables that dimensions are read from. Parts that read one in the same way share a join. #}
{% macro _resolve_lookups(dimensions, tables, input) %}
    {% set parts_by_lookup = {} %}
    {% for dimension in dimensions %}
        {% for part in dimension.parts if part.lookup %}
            {% set key = part.lookup | string %}
            {% do parts_by_lookup.update({key: parts_by_lookup.get(key, []) + [dict(part, dimension=dimension.name)]}) %}
        {% endfor %}
    {% endfor %}
    {% set aliases = ab_shrinkage._sql_aliases(parts_by_lookup.values() | map('first') | map(attribute='alias') | list, 'dimension') %}
    {% set lookups = [] %}
    {% for readers in parts_by_lookup.values() %}
        {% set reader = readers | first %}
        {% if not input.columns.unit %}
            {% do ab_shrinkage._reject(reader.place ~ '.table', "is joined on the input's `unit`, and it has none. Add it.") %}
        {% endif %}
        {% set table, unit_name = tables[reader.lookup.table | string], reader.lookup.unit or input.columns.unit %}
        {% set times = {} %}
        {% for key in ['valid_from', 'valid_to'] if reader.lookup.key == 'history' %}
            {% do times.update({key: ab_shrinkage._find_column(table, reader.place ~ '.' ~ key, reader.lookup[key], 'time')}) %}
        {% endfor %}
        {% do lookups.append({
            'alias': aliases[reader.alias],
            'table': table,
            'unit': ab_shrinkage._find_id_column(table, reader.place ~ '.unit', unit_name),
            'is_linked': ab_shrinkage._is_linked(input, unit_name),
            'times': times,
            'parts': readers,
        }) %}
    {% endfor %}
    {{ return(lookups) }}
{% endmacro %}
