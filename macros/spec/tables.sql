{# A user's table. `columns` is none while it cannot be looked at: at parse time, or before it is built. #}
{% macro _find_table(place, name) %}
    {% set relation = ab_shrinkage._find_relation(place, name) %}
    {% set shown_name = name if name is string else name | join('.') %}
    {% if execute and relation.is_cte %}
        {% do ab_shrinkage._reject(place, "is the ephemeral model '" ~ name ~ "', whose columns cannot be checked. Make it a view.") %}
    {% endif %}
    {% set exists = execute and (relation.external or load_relation(relation) is not none) %}
    {% if execute and not exists and flags.WHICH in ['run', 'build'] %}
        {% do ab_shrinkage._reject(place, "is '" ~ shown_name ~ "', which is not in the warehouse. Build or load it first.") %}
    {% endif %}
    {{ return({'name': shown_name, 'relation': relation, 'columns': ab_shrinkage._column_types(relation) if exists else none}) }}
{% endmacro %}

{% macro _find_relation(place, name) %}
    {% if name is string and modules.re.search('[{][{]', name) %}
        {% do ab_shrinkage._reject(place, "is '" ~ name ~ "', and dbt does not render Jinja inside a var. "
            ~ 'Give the bare name of a model, seed or snapshot, or [source_name, table_name].') %}
    {% elif name is string %}
        {{ return(ab_shrinkage._ref_in_any_package(name)) }}
    {% elif name is not sequence or name is mapping or name | length != 2 %}
        {% do ab_shrinkage._reject(place, "is '" ~ name ~ "'. Give the name of a model, seed or snapshot, or [source_name, table_name].") %}
    {% endif %}
    {% set source_name, table_name = name %}
    {{ return(source(source_name, table_name)) }}
{% endmacro %}

{% macro _column_types(relation) %}
    {% set from_catalog = ab_shrinkage._dialect().types_from_catalog and adapter.get_columns_in_relation(relation) %}
    {% set types = {} %}
    {% for column in from_catalog or adapter.get_column_schema_from_query(get_empty_subquery_sql('select * from ' ~ relation)) %}
        {% do types.update({column.name: column.dtype | lower}) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}

{#
    A column's `name`, `sql`, `type` and `family`. `holds` is number, time or anything.
    An optional column that the table lacks is in the family 'absent', and reads as null.
#}
{% macro _find_column(table, place, name, holds='anything', optional=false) %}
    {% set absent = {'name': name, 'sql': 'null', 'type': none, 'family': 'absent'} %}
    {% if table is none %}
        {{ return(absent) }}
    {% elif table.columns is none %}
        {% set assumed_family = {'number': 'float', 'time': 'timestamp', 'anything': 'text'}[holds] %}
        {{ return({'name': name, 'sql': ab_shrinkage._quoted_name(name), 'type': none, 'family': assumed_family}) }}
    {% endif %}

    {% set matches = [name] if name in table.columns else ab_shrinkage._loose_matches(name, table.columns) %}
    {% if not matches and optional %}
        {{ return(absent) }}
    {% elif matches | length != 1 %}
        {% set way_out = 'Its header was read as one column. Save the seed with commas, or set its `delimiter`.'
            if modules.re.search('[;\t|]', table.columns | join) else ab_shrinkage._suggestion(name, table.columns | list) %}
        {% do ab_shrinkage._reject(
            place, "needs one column '" ~ name ~ "', and '" ~ table.name ~ "' has " ~ (matches | length or 'none') ~ '. ' ~ way_out
        ) %}
    {% endif %}

    {% set found = matches | first %}
    {% set type = table.columns[found] %}
    {% set column = {'name': found, 'sql': ab_shrinkage._quoted_name(found), 'type': type, 'family': ab_shrinkage._family_of_type(type)} %}
    {% set families = {'number': ['boolean', 'integer', 'decimal', 'float'], 'time': ['date', 'timestamp']} %}
    {% if holds in families and column.family not in families[holds] %}
        {# A blank column has whatever type its loader guessed. #}
        {% do ab_shrinkage._reject_unless_blank(table, place, column, holds) %}
        {{ return(absent) }}
    {% endif %}
    {{ return(column) }}
{% endmacro %}

{# A column of ids. A large float has lost its last digits, so that different ids look alike. #}
{% macro _find_id_column(table, place, name) %}
    {% set column = ab_shrinkage._find_column(table, place, name) %}
    {% if column.family == 'float' and flags.WHICH in ['run', 'build'] %}
        {% set first_inexact = 2 ** (24 if column.type in ab_shrinkage._dialect().small_floats else 53) %}
        {% set query %}
            select {{ ab_shrinkage._cast_to('text', column.sql) }} as example
            from {{ table.relation }}
            where abs({{ ab_shrinkage._as_number(column) }}) >= {{ first_inexact }}
            limit 1
        {% endset %}
        {% for row in run_query(query) %}
            {% do ab_shrinkage._reject(place, "needs exact ids in column '" ~ column.name ~ "' of '" ~ table.name
                ~ "', which holds floats such as " ~ row | first ~ '. A float that large has lost its last digits. '
                ~ 'Load the column again from its source, as text or as an integer.') %}
        {% endfor %}
    {% endif %}
    {{ return(column) }}
{% endmacro %}

{# Spreadsheets give headers capitals and spaces. #}
{% macro _loose_matches(name, candidates) %}
    {% set matches = [] %}
    {% for candidate in candidates if (candidate | lower).split() | join('_') == (name | lower).split() | join('_') %}
        {% do matches.append(candidate) %}
    {% endfor %}
    {{ return(matches) }}
{% endmacro %}

{% macro _reject_unless_blank(table, place, column, holds) %}
    {% set query %}
        select {{ ab_shrinkage._cast_to('text', column.sql) }} as example
        from {{ table.relation }}
        where {{ ab_shrinkage._as_label(column) }} is not null
        limit 1
    {% endset %}
    {% for row in run_query(query) %}
        {% do ab_shrinkage._reject(place, 'needs a ' ~ holds ~ " in column '" ~ column.name ~ "' of '" ~ table.name ~ "', which holds "
            ~ column.family ~ " such as '" ~ row | first ~ "'. Cast it in a model. In a seed, write every value like "
            ~ ('1234.5' if holds == 'number' else '2026-03-01') ~ ', or leave it blank.') %}
    {% endfor %}
{% endmacro %}

{% macro _family_of_type(type) %}
    {% set patterns = {
        'boolean': 'bool(ean)?$',
        'integer': 'u?(tiny|small|big|huge|long)?int(eger|64)?$',
        'decimal': '(big)?(decimal|numeric|number|fixed)',
        'float': 'float|double|real',
        'date': 'date$',
        'timestamp': 'timestamp|datetime',
    } %}
    {% for family, pattern in patterns.items() if modules.re.match(pattern, type) %}
        {{ return(family) }}
    {% endfor %}
    {{ return('text') }}
{% endmacro %}
