{# Reading the two kinds of input that arrive already aggregated. #}

{% macro summary_rows(input, plan) -%}
    {%- set place = input.place ~ '.table' -%}
    {%- set table = find_table(place, input.table) -%}
    {%- set has_conversions = has_column(table, 'conversions') -%}
    select
        reported.*,
        {{ is_control(input, 'arm', 'planned.planned_control') }} as is_control,
        {{ declared_setting(input, 'scale', 'absolute') }} as scale,
        {{ declared_setting(input, 'better', 'higher') }} as better
    from (
        select
            {{ reported_keys(input, table) }},
            {{ label(find_column(table, place, 'arm')) }} as arm,
            {{ reported_number(table, place, 'units') }},
            {{ reported_number(table, place, 'conversions', optional=has_column(table, 'mean')) }},
            {{ reported_number(table, place, 'mean', optional=true) }},
            {{ reported_number(table, place, 'variance', optional=has_conversions) }}
        {{ filtered(table, input.where) }}
    ) as reported
    left join (select distinct experiment_id, planned_control from {{ plan }}) as planned
        on reported.experiment_id = planned.experiment_id
{%- endmacro %}

{% macro effect_rows(input) -%}
    {%- set place = input.place ~ '.table' -%}
    {%- set table = find_table(place, input.table) -%}
    select
        *,
        {{ declared_setting(input, 'scale', 'absolute') }} as scale,
        {{ declared_setting(input, 'better', 'higher') }} as better
    from (
        select
            {{ reported_keys(input, table) }},
            coalesce({{ label(find_column(table, place, 'arm', optional=true)) }}, 'variant') as arm,
            {{ reported_number(table, place, 'effect') }},
            {{ reported_number(table, place, 'standard_error') }}
        {{ filtered(table, input.where) }}
    ) as reported
{%- endmacro %}

{# The columns that both kinds give, with those of one kind, for a project that has no such input. #}
{% macro reported_columns(numbers) %}
    {% set names = ['input_name', 'scale', 'better'] + segment_keys() + margin_columns() %}
    {{ return(dict({}.fromkeys(names, 'text'), is_control='boolean', **{}.fromkeys(numbers, 'double'))) }}
{% endmacro %}

{# Values so small that their squares would underflow are zero. #}
{% macro reported_number(table, place, name, optional=false) -%}
    {%- set value = number(find_column(table, place, name, 'number', optional)) -%}
    case when abs({{ value }}) < 1e-80 then 0 else {{ value }} end as {{ name }}
{%- endmacro %}

{# A setting of the metrics that a `summaries` or `effects` input declares. #}
{% macro declared_setting(input, key, default) -%}
    {%- if input.metrics -%}
        case lower(metric)
        {%- for metric in input.metrics %} when {{ text(metric.name | lower) }} then '{{ metric[key] }}'{% endfor %} else '{{ default }}' end
    {%- else -%}
        '{{ default }}'
    {%- endif -%}
{%- endmacro %}

{# The keys that `summaries` and `effects` share. Inside the package, '' stands for the whole test. #}
{% macro reported_keys(input, table) -%}
    {%- set place = input.place ~ '.table' -%}
    {%- set dimension = find_column(table, place, 'dimension', optional=true) -%}
    {{ text(input.name) }} as input_name,
    {{ label(find_column(table, place, 'experiment_id')) }} as experiment_id,
    {{ label(find_column(table, place, 'metric')) }} as metric,
    coalesce({{ label(dimension) }}, '') as dimension,
    case
        when {{ label(dimension) }} is null then ''
        else coalesce({{ label(find_column(table, place, 'segment', optional=dimension.kind == 'absent')) }}, '(missing)')
    end as segment
    {%- for margin in margin_columns() %},
    {{ label(find_column(table, place, margin, optional=true)) }} as {{ margin }}
    {%- endfor %}
{%- endmacro %}
