-- The scan of all `units` and `exposures` inputs. No later model reads a unit's row.
-- depends_on: {{ ref('stg_shrinkage__inputs') }}
{%- set inputs = ab_shrinkage._declared_inputs(['units', 'exposures']) %}
with
{%- for input in inputs %}
{{- ab_shrinkage._scan_to_totals(ab_shrinkage._resolve_input(input)) }},
{% endfor %}
totals as (
    {%- for input in inputs %}
    {%- if not loop.first %}
    union all
    {%- endif %}
    select * from {{ input.alias }}__totals
    {%- else %}
    {{- ab_shrinkage._empty_table(ab_shrinkage._total_columns()).rstrip() }}
    {%- endfor %}
),

plan_lists as ({{ ab_shrinkage._select_from_plan('stg_shrinkage__plan_lists') }}),

chosen as ({{ ab_shrinkage._keep_chosen_metrics('totals', 'plan_lists') }})

select * from chosen
