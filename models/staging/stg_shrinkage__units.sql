-- The cells of all `units` and `exposures` inputs. No later model reads a unit's row.
{% set plan = ref('stg_shrinkage__plan') %}

{% for input in inputs(['units', 'exposures']) %}
    {{ 'union all' if not loop.first }}
    select * from (
        {{ unit_cells(input, plan) }}
    ) as input_{{ loop.index }}
{% else %}
    {{ no_rows(cell_columns()) }}
{% endfor %}
