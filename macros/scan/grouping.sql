{#
    Totals by each dimension in turn, and by cluster if there are any. Any one dimension adds up to the whole test,
    so that is totalled only where there is no dimension, or where clusters span segments.
#}
{% macro _total_by_dimension(input, totals, source) %}
    {%- set whole_test = [{'name': '', 'parts': []}] if input.cluster or not input.dimensions else [] %}
    {%- set dimensions = input.dimensions + whole_test %}
    {%- if dimensions | length > 1 and ab_shrinkage._dialect().uses_grouping_sets %}
    {{- ab_shrinkage._group_by_dimensions(input, dimensions, totals, source) }}
    {%- else %}
    {%- for dimension in dimensions %}
    {{- '    union all' if not loop.first }}
    {{- ab_shrinkage._group_by_dimensions(input, [dimension], totals, source) }}
    {%- endfor %}
    {%- endif %}
{%- endmacro %}

{% macro _group_by_dimensions(input, dimensions, totals, source) %}
    {#- Keys are few and plain: a constant costs time, and Postgres takes a case on an id to have a value per id. #}
    {%- set keys = (['experiment_id'] if input.experiment else []) + [input.counted_arm.sql] + input.exclusions | list
        + input.strata_keys.values() | list + (['cluster_id'] if input.cluster else []) %}
    {%- set groupings = [] %}
    {%- for dimension in dimensions %}
        {%- do groupings.append({
            'name': dimension.name, 'columns': dimension.parts | map(attribute='label' if input.cluster else 'raw') | list
        }) %}
    {%- endfor %}
    select
        {{ 'experiment_id' if input.experiment else ab_shrinkage._experiment_label(input) ~ ' as experiment_id' }},
        {{- ab_shrinkage._segment_columns(groupings) }}
        {{ ab_shrinkage._as_label(input.counted_arm) }} as arm_label,
        {{ ab_shrinkage._exclusion_reason(input) }} as exclusion,
        {%- for name, column in input.strata_keys.items() %}
        {{ column ~ ' as ' if column != name }}{{ name }},
        {%- endfor %}
        {%- if input.cluster %}
        cluster_id,
        {%- endif %}
        {%- for total in totals %}
        {{ total.sql }} as {{ total.alias }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ source }}
    {%- if groupings | length > 1 %}
    group by grouping sets (
        {%- for grouping in groupings %}
        ({{ (keys + grouping.columns | map(attribute='sql') | list) | join(', ') }}){{ ',' if not loop.last }}
        {%- endfor %}
    )
    {%- else %}
    group by {{ (keys + (groupings | first).columns | map(attribute='sql') | list) | join(', ') }}
    {%- endif %}
{% endmacro %}

{# The items of a select list that say which dimension a total is of, and the label of each of its parts. #}
{% macro _segment_columns(groupings) %}
    {%- set names = [] %}
    {%- for grouping in groupings %}
        {%- do names.append((grouping, ab_shrinkage._quoted_text(grouping.name))) %}
    {%- endfor %}
        {{ ab_shrinkage._choose_by_grouping(names, groupings) }} as dimension,
    {%- for name in ['first_part', 'second_part', 'third_part'] %}
        {%- set position, labels = loop.index0, [] %}
        {%- for grouping in groupings if grouping.columns | length > position %}
            {%- do labels.append((grouping, ab_shrinkage._as_segment(grouping.columns[position]))) %}
        {%- endfor %}
        {{ ab_shrinkage._choose_by_grouping(labels, groupings) }} as {{ name }},
    {%- endfor %}
{%- endmacro %}

{# `choices` pairs some of the groupings with text for their rows. The whole test, which has no columns, comes last. #}
{% macro _choose_by_grouping(choices, groupings) -%}
    {%- if not choices -%}
        {{ ab_shrinkage._cast_to('text', 'null') }}
    {%- elif groupings | length == 1 -%}
        {{ choices | first | last }}
    {%- else -%}
        case
            {%- for grouping, sql in choices %}
            {{ 'when grouping(' ~ (grouping.columns | first).sql ~ ') = 0 then' if grouping.columns else 'else' }} {{ sql }}
            {%- endfor %}
        end
    {%- endif -%}
{%- endmacro %}
