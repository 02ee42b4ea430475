{# A user's table. `columns` is none while it cannot be looked at: at parse time, or before it is built. #}
{% macro find_table(place, name) %}
    {% if name is string %}
        {% set relation = ref(project_name, name) %}
    {% elif name is sequence and name is not mapping and name | length == 2 %}
        {% set relation = source(name[0], name[1]) %}
    {% else %}
        {% do reject(place, "is '" ~ name ~ "'. Give the name of a model, seed or snapshot, or [source_name, table_name].") %}
    {% endif %}
    {% set table = {'name': name if name is string else name | join('.'), 'relation': relation, 'columns': none} %}
    {% if not execute %}
        {{ return(table) }}
    {% elif relation.is_cte %}
        {% do reject(place, "is the ephemeral model '" ~ name ~ "', whose columns cannot be checked. Make it a view.") %}
    {% elif relation.external or load_relation(relation) is not none %}
        {% set columns = {} %}
        {% for column in (dialect().types_from_catalog and adapter.get_columns_in_relation(relation))
            or adapter.get_column_schema_from_query(get_empty_subquery_sql('select * from ' ~ relation)) %}
            {% do columns.update({column.name: column.dtype | lower}) %}
        {% endfor %}
        {% do table.update(columns=columns) %}
    {% elif flags.WHICH in ['run', 'build'] %}
        {% do reject(place, "is '" ~ table.name ~ "', which is not in the warehouse. Build or load it first.") %}
    {% endif %}
    {{ return(table) }}
{% endmacro %}

{# A column's `sql`, `type` and `kind`. `holds` is number, time or anything. #}
{% macro find_column(table, place, name, holds='anything', optional=false) %}
    {% set absent = {'sql': 'null', 'type': none, 'kind': 'absent'} %}
    {% if table.columns is none %}
        {{ return({'sql': identifier(name), 'type': none, 'kind': {'number': 'float', 'time': 'timestamp'}.get(holds, 'text')}) }}
    {% endif %}
    {# Spreadsheets give headers capitals and spaces. #}
    {% set matches = [name] if name in table.columns else [] %}
    {% for candidate in table.columns if name not in table.columns
        and (candidate | lower).split() | join('_') == (name | lower).split() | join('_') %}
        {% do matches.append(candidate) %}
    {% endfor %}
    {% if not matches and optional %}
        {{ return(absent) }}
    {% elif matches | length != 1 %}
        {% do reject(place, "needs one column '" ~ name ~ "', and '" ~ table.name ~ "' has " ~ (matches | length or 'none') ~ '. '
            ~ ('Its header was read as one column. Save the seed with commas, or set its `delimiter`.'
                if modules.re.search('[;\t|]', table.columns | join) else suggestion(name, table.columns | list))) %}
    {% endif %}

    {% set type = table.columns[matches[0]] %}
    {% set column = {'sql': identifier(matches[0]), 'type': type, 'kind': kind_of_type(type)} %}
    {% set kinds = {'number': ['boolean', 'integer', 'decimal', 'float'], 'time': ['date', 'timestamp']} %}
    {% if holds in kinds and column.kind not in kinds[holds] %}
        {# A blank column has whatever type its loader guessed. #}
        {% set found = run_query(
            'select ' ~ typed(column.sql, 'text') ~ ' as example from ' ~ table.relation ~ ' where ' ~ label(column) ~ ' is not null limit 1'
        ) %}
        {% if found | length == 0 %}
            {{ return(absent) }}
        {% endif %}
        {% do reject(place, "needs a " ~ holds ~ " in column '" ~ matches[0] ~ "' of '" ~ table.name ~ "', which holds "
            ~ column.kind ~ " such as '" ~ found[0][0] ~ "'. Cast it in a model. In a seed, write every value like "
            ~ ('1234.5' if holds == 'number' else '2026-03-01') ~ ', or leave it blank.') %}
    {% endif %}
    {{ return(column) }}
{% endmacro %}

{% macro kind_of_type(type) %}
    {% for kind, pattern in {
        'boolean': 'bool(ean)?$',
        'integer': 'u?(tiny|small|big|huge|long)?int(eger|64)?$',
        'decimal': '(big)?(decimal|numeric|number|fixed)',
        'float': 'float|double|real',
        'date': 'date$',
        'timestamp': 'timestamp|datetime',
    }.items() if modules.re.match(pattern, type) %}
        {{ return(kind) }}
    {% endfor %}
    {{ return('text') }}
{% endmacro %}

{# The `from` and `where` of an input. The filter has lines of its own, in case it ends in a comment. #}
{% macro filtered(table, condition) -%}
    from {{ table.relation }}
    {%- if condition %}
    where (
        {{ condition }}
    )
    {%- endif %}
{%- endmacro %}

{# Whether an arm is the control: by the plan where it names one, else by the input. #}
{% macro is_control(input, arm, planned_control) -%}
    coalesce(lower({{ arm }}) = {{ planned_control }}, lower({{ arm }}) in (
        {%- for control in input.controls %}{{ text(control) }}{{ ', ' if not loop.last }}{% endfor -%}
    ), false)
{%- endmacro %}

{% macro has_column(table, name) %}
    {{ return(find_column(table, table.name, name, optional=true).kind != 'absent') }}
{% endmacro %}
