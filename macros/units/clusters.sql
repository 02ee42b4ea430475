{# From `segmented`, which has a row per cluster, to `merged`, where each cluster is one observation. #}
{% macro merge_clusters(input, aggregates) -%}
{%- set keys = 'experiment_id, dimension, segment, part_1, part_2, part_3, exclusion, arm_key' -%}
{%- set counts = ['enrolled'] + (['repeated_units'] if input.marks_repeats else []) -%}
{%- for aggregate in aggregates -%}
    {%- set n = loop.index -%}
    {%- for name in aggregate %}{% do counts.append(name ~ '_' ~ n) %}{% endfor -%}
{%- endfor -%}
-- Every spelling of the control is one arm.
armed as (
    select
        segmented.*,
        case when {{ is_control(input, 'arm_label', 'planned_control') }} then '' else arm_label end as arm_key
    from segmented
    left join planned on segmented.experiment_id = planned.experiment_id
),

clusters as (
    select
        {{ keys }},
        min(arm_label) as arm_label,
        {%- for name in counts %}
        sum({{ name }}) as {{ name }},
        {%- endfor %}
        {%- if input.at %}
        min(first_seen) as first_seen,
        max(last_seen) as last_seen,
        {%- endif %}
        -- A cluster was randomised once, so it counts in one of the segments that it spans.
        row_number() over (
            partition by experiment_id, dimension, exclusion, arm_key, cluster_id order by {{ sortable('segment') }}
        ) = 1 as counts_here
    from armed
    group by {{ keys }}, cluster_id
),

{%- set pairs = [] %}
{%- for aggregate in aggregates %}
    {%- set n, columns = loop.index, {} %}
    {%- for variable in 'ywxv' if variable in 'yw' or 'sum_x' in aggregate %}
        {%- do columns.update({variable: typed(('sum_' ~ variable if 'sum_' ~ variable in aggregate else 'units') ~ '_' ~ n, 'double')}) %}
    {%- endfor %}
    {%- do pairs.append(columns) %}
{%- endfor %}

centred as (
    select
        *
        {%- for columns in pairs %},
        {{ columns.y }} - {{ columns.w }} * coalesce(
            sum({{ columns.y }}) over (partition by {{ keys }}) / nullif(sum({{ columns.w }}) over (partition by {{ keys }}), 0), 0
        ) as residual_{{ loop.index }}
        {%- endfor %}
    from clusters
),

merged as (
    select
        {{ keys }},
        min(arm_label) as arm_label,
        {{ count_where('counts_here') }} as assigned
        {%- for name in counts %},
        {{ (dialect().exact_sum if name.startswith('sum_') else 'sum({0})').format(name) }} as {{ name }}
        {%- endfor %}
        {%- if input.at %},
        min(first_seen) as first_seen,
        max(last_seen) as last_seen
        {%- endif %}
        {%- for columns in pairs %}
            {%- set n = loop.index %}
            {%- set measured = 'case when units_' ~ n ~ ' > 0 then {0} end' %}
            {%- set added = {'observations': 'count(residual_' ~ n ~ ')'} %}
            {#- The residual stands in for y against itself and w: taken from their co-moments, it would cancel. #}
            {%- do added.update(co_yy=co_moment('residual_' ~ n, 'residual_' ~ n)) %}
            {%- for pair in variable_pairs() if pair[0] in columns and pair[1] in columns and pair not in ['yy', 'yw', 'ww'] %}
                {%- do added.update({'co_' ~ pair: co_moment(measured.format(columns[pair[0]]), measured.format(columns[pair[1]]))}) %}
            {%- endfor %}
            {%- for name, sql in added.items() %},
        {{ sql }} as {{ name }}_{{ n }}
            {%- endfor %}
            {%- do aggregates[n - 1].update(added) %}
        {%- endfor %}
    from centred
    group by {{ keys }}
)
{%- endmacro %}
