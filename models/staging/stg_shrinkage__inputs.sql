-- One row per input, and one more for each metric that it expects to find in its table's rows.
{%- set rows = [] %}
{%- for input in ab_shrinkage._declared_inputs() %}
    {%- do rows.append({'input_name': input.name}) %}
    {%- for metric in input.metrics if not metric.type %}
        {%- do rows.append({'input_name': input.name, 'expected_metric': metric.name}) %}
    {%- endfor %}
{%- endfor %}
with declared as ({{ ab_shrinkage._literal_table({'input_name': 'text', 'expected_metric': 'text'}, rows) }})

select * from declared
