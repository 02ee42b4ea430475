{# Labels for single units. Totals without clusters skip this, and are labelled in int_shrinkage__unit_cells. #}

{# One row per experiment and segment of a dimension that has a `top`. #}
{% macro _rank_segments(input, dimension, source) %}
    select
        experiment_id,
        segment,
        row_number() over (
            partition by experiment_id
            order by {{ ab_shrinkage._largest_first('count(case when exclusion is null then 1 end)', 'segment') }}
        ) > {{ dimension.top }} as is_beyond_top
    from (
        select
            experiment_id,
            {{ ab_shrinkage._as_segment((dimension.parts | first).raw) }} as segment,
            {{ ab_shrinkage._exclusion_reason(input) | indent(4) }} as exclusion
        from {{ source }}
    ) as units
    group by experiment_id, segment
{% endmacro %}

{# `rankings` maps the name of each dimension that has a `top` to its source. #}
{% macro _label_units(input, source, rankings) %}
    {%- set joins = {} %}
    {%- for dimension in input.dimensions if dimension.top %}
        {%- do joins.update({dimension.name: {'alias': dimension.alias ~ '__ranks', 'part': dimension.parts | first}}) %}
    {%- endfor %}
    select
        {%- for part in input.parts %}
        {%- set label = ab_shrinkage._as_segment(part.raw) %}
        {%- if part.ranked_by %}
        {{ ab_shrinkage._unless_beyond_top(joins[part.ranked_by].alias ~ '.is_beyond_top', label) }} as {{ part.label.sql }},
        {%- else %}
        {{ label }} as {{ part.label.sql }},
        {%- endif %}
        {%- endfor %}
        {%- if input.parts %}
        units.*
        {%- else %} units.*
        {%- endif %}
    from {{ source }} as units
    {%- for name, join in joins.items() %}
    left join {{ rankings[name] }} as {{ join.alias }}
        on
            units.experiment_id = {{ join.alias }}.experiment_id
            and {{ ab_shrinkage._as_segment(join.part.raw) }} = {{ join.alias }}.segment
    {%- endfor %}
{% endmacro %}
