-- One row per scanned input and dimension, and one for its whole test.
-- depends_on: {{ ref('stg_shrinkage__inputs') }}
{%- set rankings = ['first_part_ranked_by', 'second_part_ranked_by', 'third_part_ranked_by'] %}
{%- set columns = {
    'input_name': 'text', 'dimension': 'text', 'totalled_by': 'text', 'top': 'bigint', 'has_margins': 'boolean',
    'first_part_ranked_by': 'text', 'second_part_ranked_by': 'text', 'third_part_ranked_by': 'text',
} %}
{%- set rows = [] %}
{%- for input in ab_shrinkage._declared_inputs(['units', 'exposures']) %}
    {#- With clusters, the scan has totalled the whole test and applied `top` already. #}
    {%- set is_final = input.columns.cluster is not none %}
    {%- do rows.append({
        'input_name': input.name,
        'dimension': '',
        'totalled_by': '' if is_final or not input.dimensions else (input.dimensions | first).name,
        'has_margins': false,
    }) %}
    {%- for dimension in input.dimensions %}
        {%- do rows.append(dict(
            zip(rankings, dimension.parts | map(attribute='ranked_by')),
            input_name=input.name,
            dimension=dimension.name,
            totalled_by=dimension.name,
            top=none if is_final else dimension.top,
            has_margins=dimension.has_margins,
        )) %}
    {%- endfor %}
{%- endfor %}
with declared as ({{ ab_shrinkage._literal_table(columns, rows) }})

select * from declared
