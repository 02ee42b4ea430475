-- One row per input, and one more for each metric that it names.
{%- set rows = [] %}
{%- for input in ab_shrinkage._declared_inputs() %}
    {%- do rows.append({'input_name': input.name}) %}
    {%- for metric in input.metrics %}
        {%- do rows.append({'input_name': input.name, 'metric': metric.name, 'is_measured_here': metric.type is not none}) %}
    {%- endfor %}
{%- endfor %}
with declared as ({{ ab_shrinkage._literal_table({'input_name': 'text', 'metric': 'text', 'is_measured_here': 'boolean'}, rows) }})

select * from declared
