{#
    CTEs that end in <alias>__units, for `kind: units`. That has a row for each unit, with the spec's
    `unit_columns` and each metric's raw variables.
#}
{% macro _scan_unit_table(input) %}
{%- set prefix = input.alias ~ '__' %}
{%- set engine = ab_shrinkage._dialect() %}
{%- if input.marks_repeats %}
{{ prefix }}rows as {{ engine.computed_per_use }}({{ ab_shrinkage._read_units(input) }}),

{{ prefix }}repeats as {{ engine.computed_once }}({{ ab_shrinkage._find_repeats(input, prefix ~ 'rows') }}),

{{ prefix }}units as ({{ ab_shrinkage._mark_repeats(input, prefix ~ 'rows', prefix ~ 'repeats') }}),
{% else %}
{%- if input.unit %}
-- A query just before this one found no repeated unit.
{%- endif %}
{{ prefix }}units as {{ engine.computed_per_use }}({{ ab_shrinkage._read_units(input) }}),
{% endif %}
{{- ab_shrinkage._scan_lookups(input, prefix ~ 'units') }}
{%- endmacro %}

{% macro _read_units(input) %}
    {%- set ids = [] %}
    select
        {%- for name, column in {'unit_id': input.unit, 'cluster_id': input.cluster}.items() if column %}
        {%- do ids.append(ab_shrinkage._unit_table_id(column, input.lookups)) %}
        {{ ids | last }} as {{ name }},
        {%- endfor %}
        {%- if ids %}
        {{ ids | join(' is null or ') }} is null as has_no_id,
        {%- endif %}
        {%- if input.strata %}
        {{ ab_shrinkage._as_segment(input.strata) }} as stratum,
        {%- endif %}
        {%- for part in input.parts if not part.lookup %}
        {{ part.sql }} as {{ part.raw.sql }},
        {%- endfor %}
        {%- for metric in input.metrics %}
        {%- for variable in metric.variables.values() %}
        {{ ab_shrinkage._as_number(variable.column, keeps_nan=not variable.null_is_zero) }} as {{ variable.raw }},
        {%- endfor %}
        {%- endfor %}
        {{ ab_shrinkage._as_label(input.arm) if input.has_arm_labels else input.arm.sql }} as arm,
        {{ ab_shrinkage._experiment_label(input) }} as experiment_id
    {{ ab_shrinkage._from_where(input.table, input.where) }}
{% endmacro %}

{# Tidying every id would slow the scan of a large table, so it is done only where ids are joined. #}
{% macro _unit_table_id(column, lookups) %}
    {{ return(ab_shrinkage._as_tidy_id(column) if lookups else ab_shrinkage._as_id(column)) }}
{% endmacro %}

{% macro _find_repeats(input, source) %}
    {%- set keys = 'experiment_id, unit_id' if input.experiment else 'unit_id' %}
    select
        {{ keys }},
        count(*) as copies
    from {{ source }}
    group by {{ keys }}
    having count(*) > 1
{% endmacro %}

{# A repeated unit's shares add up to 1, so their sum counts units and not rows. #}
{% macro _mark_repeats(input, source, repeats) %}
    select
        units.*,
        1 / {{ ab_shrinkage._cast_to('double', 'repeats.copies') }} as repeat_share
    from {{ source }} as units
    left join {{ repeats }} as repeats
        on {{ 'units.experiment_id = repeats.experiment_id and ' if input.experiment }}units.unit_id = repeats.unit_id
{% endmacro %}

{# Without an `experiment` column, the input's name is the experiment's id. #}
{% macro _experiment_label(input) %}
    {% if input.experiment %}
        {{ return(ab_shrinkage._as_label(input.experiment)) }}
    {% endif %}
    {{ return(ab_shrinkage._cast_to('text', ab_shrinkage._quoted_text(input.name))) }}
{% endmacro %}
