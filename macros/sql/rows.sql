{# A select list with a fixed order and fixed types. `values` fills what it names; the rest is null. #}
{% macro typed_columns(types, values={}) -%}
    {%- set names = dialect().types -%}
    {%- for name, type in types.items() %}
        cast({{ values.get(name, 'null') }} as {{ names[type] }}) as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}

{# Stands in for a kind of input that the project does not have. #}
{% macro no_rows(types) -%}
    select {{ typed_columns(types) }}
    from (select 1 as one) as nothing
    where false
{%- endmacro %}

{# A small table, from mappings of column names to SQL. #}
{% macro literal_rows(rows) -%}
    {%- for row in rows %}
    {{ 'union all ' if not loop.first }}select {% for name, sql in row.items() %}{{ sql }} as {{ name }}{{ ', ' if not loop.last }}{% endfor %}
    {%- endfor %}
{%- endmacro %}

{# The choice at the position that `selector` gives, counting from 1. #}
{% macro pick(selector, choices) -%}
    {%- if choices | unique | list | length == 1 -%}
        {{ choices[0] }}
    {%- else -%}
        case {{ selector }}
        {%- for choice in choices %}
            when {{ loop.index }} then {{ choice }}
        {%- endfor %}
        end
    {%- endif -%}
{%- endmacro %}

{% macro same(left, right, columns) -%}
    {%- for column in columns -%}
        {{ ' and ' if not loop.first }}{{ left }}.{{ column }} = {{ right }}.{{ column }}
    {%- endfor -%}
{%- endmacro %}

{% macro count_where(condition) -%}
    count(case when {{ condition }} then 1 end)
{%- endmacro %}

{# Engines name this aggregate differently. #}
{% macro any_row(condition) -%}
    ({{ count_where(condition) }} > 0)
{%- endmacro %}

{% macro pool_keys() %}
    {{ return(['experiment_id', 'metric', 'arm', 'dimension']) }}
{% endmacro %}

{% macro segment_keys() %}
    {{ return(pool_keys() + ['segment']) }}
{% endmacro %}

{% macro raw_columns(prefix='') -%}
    {%- for name in [
        'control_units', 'variant_units', 'control_mean', 'variant_mean', 'raw_effect', 'raw_se', 'raw_low', 'raw_high',
        'relative_lift', 'z', 'p_value', 'scale', 'better', 'is_rate',
    ] %}
    {{ prefix }}{{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
