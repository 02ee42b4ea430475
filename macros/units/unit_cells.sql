{# The cells of one `units` or `exposures` input. #}
{% macro unit_cells(input, plan) -%}
{%- set rows, aggregates = [], [] -%}
{%- for metric in input.metrics -%}
    {%- do aggregates.append(metric_aggregates(input, metric, loop.index)) -%}
    {%- do rows.append({
        'metric_number': loop.index,
        'metric': text(metric.name),
        'scale': text(metric.scale),
        'better': text(metric.better),
        'is_rate': (metric.type == 'conversion') | lower,
        'is_proportion': (metric.type == 'conversion' and 'sum_x' not in aggregates[-1] and not input.cluster) | lower,
    }) -%}
{%- endfor -%}
{%- set values = {'enrolled': 'enrolled', 'repeated_units': 'repeated_units' if input.unit and not input.at else 0} -%}
{%- do values.update(first_seen='first_seen', last_seen='last_seen') if input.at -%}
{%- for name in aggregates | map('list') | sum(start=['sum_w', 'sum_v', 'open_units', 'dropped_units', 'null_units']) | unique -%}
    {%- set choices = [] -%}
    {%- for aggregate in aggregates -%}
        {%- do choices.append(
            name ~ '_' ~ loop.index if name in aggregate else 'units_' ~ loop.index if name in ['sum_w', 'sum_v'] else '0'
        ) -%}
    {%- endfor -%}
    {%- do values.update({name: pick('metric_number', choices)}) -%}
{%- endfor -%}
{%- set by_margins = input.dimensions | selectattr('cross') | selectattr('toward', 'eq', 'margins') | map(attribute='name') | list -%}
{%- set keys = ['experiment_id', 'metric', 'dimension', 'segment', 'scale', 'better', 'is_rate', 'is_proportion', 'exclusion'] + margin_columns() -%}

with {{ units_from_exposures(input) if input.at else units_from_table(input) }},

{{ measure_units(input) }},

{{ aggregate_units(input) }},

{{ label_segments(input) }},

metrics as (
    {{- literal_rows(rows) }}
),

by_metric as (
    select
        experiment_id, metric, dimension, segment, scale, better, is_rate, is_proportion,
        arm_label as arm,
        case when experiment_id is null or arm_label is null then 'null_ids' else exclusion end as exclusion,
        {%- for margin in margin_columns() %}
        {% if by_margins -%}
        case when dimension in ({% for name in by_margins %}{{ text(name) }}{{ ', ' if not loop.last }}{% endfor %}) then nullif(part_{{ loop.index }}, '') end
        {%- else %}{{ typed('null', 'text') }}{% endif %} as {{ margin }},
        {%- endfor %}
        {%- for name, sql in values.items() %}
        {{ sql }} as {{ name }},
        {%- endfor %}
        {{ 'cluster_id' if input.cluster else 'enrolled as assigned' }}
    from segmented
    cross join metrics
),
{% if input.cluster %}
clusters as (
    select
        {{ keys | join(', ') }},
        min(arm) as arm,
        {%- for name in values %}
        {{ {'first_seen': 'min', 'last_seen': 'max'}.get(name, 'sum') }}({{ name }}) as {{ name }},
        {%- endfor %}
        -- A cluster was randomised once, so it counts in one of the segments that it spans.
        case
            when row_number() over (
                partition by experiment_id, metric, dimension, exclusion, cluster_id order by {{ sortable('segment') }}
            ) = 1 then 1
            else 0
        end as assigned
    from by_metric
    group by {{ keys | join(', ') }}, cluster_id
),
{% endif %}
cells as (
    select
        counted.*,
        enrolled - units - open_units - dropped_units - null_units as invalid_units,
        planned.planned_control
    from {{ 'clusters' if input.cluster else 'by_metric' }} as counted
    left join (select distinct experiment_id, planned_control from {{ plan }}) as planned
        on counted.experiment_id = planned.experiment_id
)

{% set final = {
    'input_name': text(input.name),
    'origin': text(input.name),
    'is_control': is_control(input, 'arm', 'planned_control'),
    'is_primary': "dimension = ''",
    'observations': 'sign(units)' if input.cluster else 'units',
    'problem': "case when repeated_units > 0 then 'repeated_unit' when invalid_units > 0 then 'invalid_value'"
        ~ " when null_units > 0 then 'null_values' end",
} -%}
{% for name in keys + values | list + ['arm', 'assigned', 'invalid_units'] %}{% do final.update({name: name}) %}{% endfor -%}
select {{ typed_columns(cell_columns(), final) }}
from cells
where exclusion is null or dimension = ''
{%- endmacro %}
