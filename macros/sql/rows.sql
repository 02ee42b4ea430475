{# A table with no rows. `columns` maps each name to its type. #}
{% macro _empty_table(columns) %}
    {%- set types = ab_shrinkage._dialect().types %}
    select
        {%- for name, type in columns.items() %}
        cast(null as {{ types[type] }}) as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from (select 1 as one) as no_rows
    where false
{% endmacro %}

{# A small table. `columns` maps each name to its type, and each row maps names to values. The rest are null. #}
{% macro _literal_table(columns, rows) %}
    {%- set types = ab_shrinkage._dialect().types %}
    {%- for row in rows %}
    {%- if not loop.first %}
    union all
    {%- endif %}
    select
        {%- for name, type in columns.items() %}
        {%- if row.get(name) is none %}
        cast(null as {{ types[type] }})
        {%- elif type == 'double' %}
        cast({{ row[name] }} as {{ types.double }})
        {%- else %}
        {{ ab_shrinkage._quoted_text(row[name]) if type == 'text' else row[name] | lower }}
        {%- endif %} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    {%- else %}
    {{- ab_shrinkage._empty_table(columns).rstrip() }}
    {%- endfor %}
{% endmacro %}

{# The `from` and `where` of a user's table. The filter has a line of its own, in case it ends in a comment. #}
{% macro _from_where(table, condition) -%}
    from {{ table.relation }}
    {%- if condition %}
    where (
        {{ condition }}
    )
    {%- endif %}
{%- endmacro %}
