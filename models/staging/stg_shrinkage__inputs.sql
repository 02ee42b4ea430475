-- One row per input, and one more for each metric and each crossed dimension that it names.
{%- set rows = [] %}
{%- for input in ab_shrinkage._declared_inputs() %}
    {%- do rows.append({'input_name': input.name}) %}
    {%- for metric in input.metrics %}
        {%- do rows.append({
            'input_name': input.name,
            'metric': metric.name,
            'listed_at': rows | length,
            'is_measured_here': metric.type is not none,
            'has_denominator': metric.type is not none and metric.type.has_denominator,
            'margin': metric.margin,
        }) %}
    {%- endfor %}
    {%- for dimension in input.dimensions if dimension.crossed_names %}
        {%- do rows.append(dict(
            zip(['first_part', 'second_part', 'third_part'], dimension.crossed_names), input_name=input.name, dimension=dimension.name
        )) %}
    {%- endfor %}
{%- endfor %}
{%- set columns = {
    'input_name': 'text', 'metric': 'text', 'listed_at': 'bigint', 'is_measured_here': 'boolean', 'has_denominator': 'boolean',
    'margin': 'double', 'dimension': 'text', 'first_part': 'text', 'second_part': 'text', 'third_part': 'text',
} %}
with declared as ({{ ab_shrinkage._literal_table(columns, rows) }})

select * from declared
