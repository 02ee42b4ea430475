{#
    The two kinds of unit-level input each give CTEs that end in `unit_rows`, one row per unit:
    experiment_id, arm, has_no_id, in_several_arms, is_not_yet_exposed, any repeat_share, exposed_at, last_seen or
    cluster_id, each dimension's column, and the variables that `metric_variables` lists.
    They note on each dimension's part the column `found` for it, and on the input its `arm_column`
    and whether it `marks_repeats`.
#}
{% macro units_from_table(input) -%}
{%- set table = find_table(input.place ~ '.table', input.table) -%}
{%- set unit = id(find_column(table, input.place ~ '.unit', input.unit)) if input.unit -%}
{%- do input.update(arm_column=find_column(table, input.place ~ '.arm', input.arm)) -%}
{%- set listed -%}
listed as {{ dialect().computed_per_use }} (
    select
        {{ experiment_label(input, table) }} as experiment_id,
        {{ input.arm_column.sql }} as arm
        {%- if unit %},
        {{ unit }} as unit_id
        {%- endif %}
        {%- if input.cluster %},
        {{ id(find_column(table, input.place ~ '.cluster', input.cluster)) }} as cluster_id
        {%- endif %}
        {%- for part in dimension_parts(input) %}
            {%- do part.update(found=find_column(table, part.place, part.column)) %},
        {{ part.found.sql }} as {{ part.alias }}
        {%- endfor %}
        {%- for metric in input.metrics %}
            {%- set number_of_metric = loop.index %}
            {%- for variable, key in {'y': 'column', 'w': 'per', 'x': 'covariate', 'v': 'covariate_per'}.items() if metric[key] %},
        {{ number(find_column(table, metric.place ~ '.' ~ key, metric[key], 'number'), keep_nan=not is_filled(metric, variable)) }} as {{ variable }}_{{ number_of_metric }}
            {%- endfor %}
        {%- endfor %}
    {{ filtered(table, input.where) }}
)
{%- endset -%}
{%- set keys = ['experiment_id', 'unit_id'] if input.experiment else ['unit_id'] -%}
{%- set marks_repeats = unit and may_repeat(listed, keys) -%}
{%- do input.update(marks_repeats=marks_repeats) -%}
{{ listed }},
{% if marks_repeats %}
repeats as {{ dialect().computed_once }} (
    select {{ keys | join(', ') }}, count(*) as copies
    from listed
    group by {{ keys | join(', ') }}
    having count(*) > 1
),
{% elif unit %}
-- A query just before this one found no repeated unit.
{%- endif %}
unit_rows as (
    select
        listed.*,
        {{ 'listed.unit_id is null' if unit else 'false' }} as has_no_id,
        false as in_several_arms,
        false as is_not_yet_exposed
        {%- if marks_repeats %},
        1 / {{ typed('repeats.copies', 'double') }} as repeat_share
        {%- endif %}
    from listed
    {%- if marks_repeats %}
    left join repeats on {{ same('listed', 'repeats', keys) }}
    {%- endif %}
)
{%- endmacro %}

{# Repeats are rare, and marking them slows every row, so a build first asks whether there are any. #}
{% macro may_repeat(listed, keys) %}
    {% if not execute or flags.WHICH not in ['run', 'build'] %}
        {{ return(true) }}
    {% endif %}
    {% set engine, columns = dialect(), keys | join(', ') %}
    {% set query %}
        with {{ listed }},
        identified as (select * from listed where unit_id is not null)
        {{ engine.count_repeats.format(columns) }}
    {% endset %}
    {{ return(run_query(query)[0][0] > 0) }}
{% endmacro %}

{% macro experiment_label(input, table) %}
    {{ return(
        label(find_column(table, input.place ~ '.experiment', input.experiment)) if input.experiment
        else typed(text(input.name), 'text')
    ) }}
{% endmacro %}

{% macro dimension_parts(input) %}
    {{ return(input.dimensions | map(attribute='parts') | sum(start=[])) }}
{% endmacro %}

{# Which of y, w, x and v a metric has. A missing w or v is 1 for each unit. #}
{% macro metric_variables(metric) %}
    {% set is_ratio = metric.type == 'ratio' %}
    {{ return(
        ['y'] + (['w'] if is_ratio else []) + (['x'] if metric.covariate or metric.covariate_days else [])
        + (['v'] if metric.covariate_per or (is_ratio and metric.covariate_days) else [])
    ) }}
{% endmacro %}
