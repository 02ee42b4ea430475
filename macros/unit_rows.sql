{#
    select * from {{ ab_shrinkage.unit_rows('checkout') }}

    A row for each experiment and unit of a `units` or `exposures` input: why it was left out, or what was counted
    for it. It runs the same steps as the build, on the user's own tables. docs/auditing.md lists its columns.
#}
{% macro unit_rows(input_name) %}
    {% set inputs = ab_shrinkage._declared_inputs(['units', 'exposures']) %}
    {% set declared = inputs | selectattr('name', 'eq', input_name | string | trim) | list %}
    {% if not declared %}
        {% set names = inputs | map(attribute='name') | list %}
        {% do ab_shrinkage._reject('unit_rows', "found no input '" ~ input_name ~ "' of kind units or exposures. "
            ~ (ab_shrinkage._suggestion(input_name, names) if names
                else 'Declare one in the var shrinkage__inputs, directly under `vars:`.')) %}
    {% endif %}
    {% set input = ab_shrinkage._resolve_input(declared | first, for_build=false) %}
    {% set query %}
with
{{- ab_shrinkage._scan_to_units(input) }}
{{- ab_shrinkage._scan_to_segments(input) }}
{{ input.alias }}__judged as ({{ ab_shrinkage._judge_units(input, input.alias ~ '__labelled') }}),

{{ input.alias }}__shown as ({{ ab_shrinkage._show_units(input, input.alias ~ '__judged') }})

select * from {{ input.alias }}__shown
{% endset %}
    {{ return(ab_shrinkage._dialect().subquery.format(query)) }}
{% endmacro %}

{% macro _judge_units(input, source) %}
    select
        *,
        {%- if input.marks_repeats %}
        coalesce(
            {{ ab_shrinkage._exclusion_reason(input) | indent(4) }},
            case when repeat_share is not null then 'repeated_unit' end
        ) as exclusion
        {%- else %}
        {{ ab_shrinkage._exclusion_reason(input) }} as exclusion
        {%- endif %}
    from {{ source }}
{% endmacro %}

{% macro _show_units(input, source) %}
    {%- set taken = ['experiment_id', 'unit_id', 'cluster_id', 'arm', 'exposed_at', 'exclusion'] %}
    {%- do taken.extend(input.strata_keys) %}
    select
        experiment_id,
        {{ 'unit_id' if input.unit else ab_shrinkage._cast_to('text', 'null') ~ ' as unit_id' }},
        {%- if input.cluster %}
        cluster_id,
        {%- endif %}
        {{ 'arm' if input.has_arm_labels else ab_shrinkage._as_label(input.counted_arm) ~ ' as arm' }},
        {%- if input.at %}
        exposed_at,
        {%- endif %}
        {%- for name, column in input.strata_keys.items() %}
        {{ column ~ ' as ' if column != name }}{{ name }},
        {%- endfor %}
        exclusion
        {%- for dimension in input.dimensions %}
        {%- set name = dimension.name ~ ('__dimension' if dimension.name | lower in taken else '') %}
        {%- do taken.append(name | lower) %},
        {{ ab_shrinkage._unit_segment(dimension) }} as {{ ab_shrinkage._quoted_name(name) }}
        {%- endfor %}
        {%- for metric in input.metrics %}
        {%- set name = metric.name ~ ('__metric' if metric.name | lower in taken else '') %}
        {%- do taken.append(name | lower) %}
        {%- for variable in metric.variables.values() %}
        {%- set suffix = '' if variable.name == 'value' else '__' ~ variable.name %},
        case when exclusion is null then {{ variable.counted }} end as {{ ab_shrinkage._quoted_name(name ~ suffix) }}
        {%- endfor %},
        case
            when exclusion is not null then exclusion
            {%- if metric.window_days %}
            when {{ metric.alias }}__is_cut then 'cut_windows'
            when {{ metric.alias }}__is_open then 'open_windows'
            {%- endif %}
            {%- if metric.can_be_null %}
            when {{ metric.alias }}__is_null then '{{ 'dropped_nulls' if metric.missing == 'drop' else 'null_values' }}'
            {%- endif %}
            when {{ metric.variables.value.counted }} is null then 'invalid_value'
        end as {{ ab_shrinkage._quoted_name(name ~ '__exclusion') }}
        {%- endfor %}
    from {{ source }}
{% endmacro %}

{% macro _unit_segment(dimension) %}
    {% set labels = dimension.parts | map(attribute='label.sql') | list %}
    {% if labels | length == 1 %}
        {{ return(labels | first) }}
    {% endif %}
    {% set first, second, third = labels if labels | length == 3 else labels + [ab_shrinkage._cast_to('text', 'null')] %}
    {{ return(ab_shrinkage._crossed_label(first, second, third, 'experiment_id')) }}
{% endmacro %}
