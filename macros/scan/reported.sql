{# Reading the tables that are aggregated already. Each macro emits one select, with fixed names and types. #}

{% macro _read_summaries(input) %}
    {%- set place = input.place ~ '.table' %}
    {%- set table = ab_shrinkage._find_table(place, input.table) %}
    {%- set keys = ab_shrinkage._reported_keys(input, table) %}
    {%- set has_means = ab_shrinkage._find_column(table, place, 'mean', optional=true).family != 'absent' %}
    {%- set has_conversions = ab_shrinkage._find_column(table, place, 'conversions', optional=true).family != 'absent' %}
    {%- set arm = ab_shrinkage._as_label(ab_shrinkage._find_column(table, place, 'arm')) %}
    select
        {{- keys }}
        {{ arm }} as arm,
        {{ ab_shrinkage._is_named_control(input, arm) }} as is_named_control,
        {{ ab_shrinkage._reported_number(table, place, 'units') }} as units,
        {{ ab_shrinkage._reported_number(table, place, 'conversions', optional=has_means) }} as conversions,
        {{ ab_shrinkage._reported_number(table, place, 'mean', optional=true) }} as mean,
        {{ ab_shrinkage._reported_number(table, place, 'variance', optional=has_conversions) }} as variance
    {{ ab_shrinkage._from_where(table, input.where) }}
{% endmacro %}

{% macro _read_effects(input) %}
    {%- set place = input.place ~ '.table' %}
    {%- set table = ab_shrinkage._find_table(place, input.table) %}
    select
        {{- ab_shrinkage._reported_keys(input, table) }}
        coalesce({{ ab_shrinkage._as_label(ab_shrinkage._find_column(table, place, 'arm', optional=true)) }}, 'variant') as arm,
        {{ ab_shrinkage._reported_number(table, place, 'effect') }} as effect,
        {{ ab_shrinkage._reported_number(table, place, 'standard_error') }} as standard_error
    {{ ab_shrinkage._from_where(table, input.where) }}
{% endmacro %}

{# All the inputs of one kind, or no rows if the project has none. #}
{% macro _read_reported(kind) %}
    {%- for input in ab_shrinkage._declared_inputs([kind]) %}
    {{- '    union all' if not loop.first }}
    {{- ab_shrinkage._read_summaries(input) if kind == 'summaries' else ab_shrinkage._read_effects(input) }}
    {%- else %}
    {%- set keys = {
        'input_name': 'text', 'experiment_id': 'text', 'metric': 'text', 'dimension': 'text', 'segment': 'text',
        'margin_1': 'text', 'margin_2': 'text', 'margin_3': 'text', 'segment_position': 'double', 'arm': 'text',
    } %}
    {{- ab_shrinkage._empty_table(
        dict(keys, is_named_control='boolean', units='double', conversions='double', mean='double', variance='double')
        if kind == 'summaries' else dict(keys, effect='double', standard_error='double')
    ) }}
    {%- endfor %}
{%- endmacro %}

{# The items of a select list that `summaries` and `effects` share. Inside the package, '' stands for the whole test. #}
{% macro _reported_keys(input, table) %}
        {%- set place = input.place ~ '.table' %}
        {%- set dimension = ab_shrinkage._find_column(table, place, 'dimension', optional=true) %}
        {{ ab_shrinkage._cast_to('text', ab_shrinkage._quoted_text(input.name)) }} as input_name,
        {{ ab_shrinkage._as_label(ab_shrinkage._find_column(table, place, 'experiment_id')) }} as experiment_id,
        {{ ab_shrinkage._as_label(ab_shrinkage._find_column(table, place, 'metric')) }} as metric,
        coalesce({{ ab_shrinkage._as_label(dimension) }}, '') as dimension,
        case
            when {{ ab_shrinkage._as_label(dimension) }} is null then ''
            else {{ ab_shrinkage._as_segment(ab_shrinkage._find_column(table, place, 'segment', optional=dimension.family == 'absent')) }}
        end as segment,
        {%- for margin in ['margin_1', 'margin_2', 'margin_3'] %}
        {{ ab_shrinkage._as_label(ab_shrinkage._find_column(table, place, margin, optional=true)) }} as {{ margin }},
        {%- endfor %}
        {#- A column of text with this name is about something else. #}
        {%- set column = ab_shrinkage._find_column(table, place, 'position', optional=true) %}
        {%- set position = ab_shrinkage._as_number(column) if column.family in ['integer', 'decimal', 'float']
            else ab_shrinkage._cast_to('double', 'null') %}
        case when {{ ab_shrinkage._is_finite(position) }} then {{ position }} end as segment_position,
{%- endmacro %}

{# Values so small that their squares would underflow are zero. #}
{% macro _reported_number(table, place, name, optional=false) %}
    {% set column = ab_shrinkage._find_column(table, place, name, 'number', optional) %}
    {% set value = ab_shrinkage._as_number(column) %}
    {{ return(value if column.family in ['absent', 'integer'] else 'case when abs(' ~ value ~ ') < 1e-80 then 0 else ' ~ value ~ ' end') }}
{% endmacro %}
