-- One row per input and label that means its control.
{%- set rows = [] %}
{%- for input in ab_shrinkage._declared_inputs() %}
    {%- for label in input.control_labels %}
        {%- do rows.append({'input_name': input.name, 'control_label': label}) %}
    {%- endfor %}
{%- endfor %}
with declared as ({{ ab_shrinkage._literal_table({'input_name': 'text', 'control_label': 'text'}, rows) }})

select * from declared
