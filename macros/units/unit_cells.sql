{# The cells of one `units` or `exposures` input. #}
{% macro unit_cells(input, plan) -%}
{%- set unit_rows = units_from_exposures(input) if input.at else units_from_table(input) -%}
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
{%- set clusters = merge_clusters(input, aggregates) if input.cluster -%}
{%- set values = {'enrolled': 'enrolled', 'assigned': 'assigned' if input.cluster else 'enrolled',
    'repeated_units': 'repeated_units' if input.marks_repeats else 0} -%}
{%- do values.update(first_seen='first_seen', last_seen='last_seen') if input.at -%}
{%- for name in aggregates | map('list') | sum(start=['sum_w', 'sum_v', 'observations', 'open_units', 'dropped_units', 'null_units']) | unique -%}
    {%- set choices = [] -%}
    {%- for aggregate in aggregates -%}
        {%- do choices.append(
            name ~ '_' ~ loop.index if name in aggregate else 'units_' ~ loop.index if name in ['sum_w', 'sum_v', 'observations'] else '0'
        ) -%}
    {%- endfor -%}
    {%- do values.update({name: pick('metric_number', choices)}) -%}
{%- endfor -%}
{%- set by_margins = input.dimensions | selectattr('cross') | selectattr('toward', 'eq', 'margins') | map(attribute='name') | list -%}
{%- set keys = ['experiment_id', 'metric', 'dimension', 'segment', 'scale', 'better', 'is_rate', 'is_proportion', 'exclusion'] + margin_columns() -%}

with {{ unit_rows }},

{{ measure_units(input) }},

{{ aggregate_units(input) }},

{{ label_segments(input) }},

planned as (
    select distinct experiment_id, planned_control from {{ plan }}
),
{% if clusters %}
{{ clusters }},
{% endif %}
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
        {{ sql }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ 'merged' if clusters else 'segmented' }}
    cross join metrics
),

cells as (
    select
        by_metric.*,
        enrolled - units - open_units - dropped_units - null_units as invalid_units,
        planned.planned_control
    from by_metric
    left join planned on by_metric.experiment_id = planned.experiment_id
)

{% set final = {
    'input_name': text(input.name),
    'origin': text(input.name),
    'is_control': is_control(input, 'arm', 'planned_control'),
    'is_primary': "dimension = ''",
    'problem': "case when repeated_units > 0 then 'repeated_unit' when invalid_units > 0 then 'invalid_value'"
        ~ " when null_units > 0 then 'null_values' end",
} -%}
{% for name in keys + values | list + ['arm', 'invalid_units'] %}{% do final.update({name: name}) %}{% endfor -%}
select {{ typed_columns(cell_columns(), final) }}
from cells
where exclusion is null or dimension = ''
{%- endmacro %}
