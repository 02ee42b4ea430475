-- One row per input and declared metric.
-- depends_on: {{ ref('stg_shrinkage__inputs') }}
{%- set columns = {
    'input_name': 'text', 'metric': 'text', 'scale': 'text', 'better': 'text',
    'is_measured_here': 'boolean', 'is_rate': 'boolean', 'is_proportion': 'boolean',
} %}
{%- set rows = [] %}
{%- for input in ab_shrinkage._declared_inputs() %}
    {%- set is_measured_here = input.columns.arm is not none %}
    {#- A name in the user's rows matches in any letter case, and so must match only one declared metric. #}
    {%- for metric in input.metrics | unique(attribute='name', case_sensitive=is_measured_here) %}
        {%- set is_rate = metric.type.is_rate if is_measured_here else none %}
        {%- do rows.append({
            'input_name': input.name,
            'metric': metric.name,
            'scale': metric.scale,
            'better': metric.better,
            'is_measured_here': is_measured_here,
            'is_rate': is_rate,
            'is_proportion': is_rate and not metric.has_covariate and not input.columns.cluster,
        }) %}
    {%- endfor %}
{%- endfor %}
with declared as ({{ ab_shrinkage._literal_table(columns, rows) }})

select * from declared
