{# From `totals` to `segmented`: a row for each dimension that a total serves, with its segment's label. #}
{% macro label_segments(input) -%}
{%- set rows = [{'dimension_number': 1, 'dimension': typed("''", 'text'), 'grouping_number': 1}] -%}
{%- set labels = {'label_1': ["''"], 'label_2': ["''"], 'label_3': ["''"]} -%}
{%- set ranked_by = {'label_1': ['0'], 'label_2': ['0'], 'label_3': ['0']} -%}
{%- for dimension in input.dimensions -%}
    {%- do rows.append({'dimension_number': dimension.number + 1, 'dimension': text(dimension.name), 'grouping_number': dimension.number}) -%}
    {%- for name in labels -%}
        {%- set part = dimension.parts[loop.index0] -%}
        {%- do labels[name].append('coalesce(' ~ label(dict(part.found, sql=part.alias)) ~ ", '(missing)')" if part else "''") -%}
        {%- do ranked_by[name].append((part.number + 1 if part and part.top else 0) | string) -%}
    {%- endfor -%}
{%- endfor -%}
{%- set tops = input.dimensions | selectattr('top') | list -%}
-- The first is the whole test, which any one grouping adds up to.
dimensions as (
    {{- literal_rows(rows) }}
),

labelled as (
    select
        totals.*,
        dimensions.dimension_number,
        dimensions.dimension,
        {{ label(dict(input.arm_column, sql='arm')) }} as arm_label
        {%- for name, choices in labels.items() %},
        {{ typed(pick('dimension_number', choices), 'text') }} as {{ name }}
        {%- endfor %}
    from totals
    inner join dimensions on totals.grouping_number = dimensions.grouping_number
),
{% if tops %}
sizes as (
    select
        experiment_id,
        dimension_number,
        label_1 as ranked_label,
        row_number() over (
            partition by experiment_id, dimension_number
            order by sum(case when exclusion is null and arm_label is not null then enrolled else 0 end) desc, {{ sortable('label_1') }}
        ) as place
    from labelled
    where dimension_number in ({% for top in tops %}{{ top.number + 1 }}{{ ', ' if not loop.last }}{% endfor %})
    group by experiment_id, dimension_number, label_1
),

beyond_top as (
    select * from sizes
    where place > case dimension_number {% for top in tops %}when {{ top.number + 1 }} then {{ top.top }} {% endfor %}end
),
{% endif %}
{%- set topped = [] %}
{%- for name, sources in ranked_by.items() if sources | reject('eq', '0') | list %}{% do topped.append(name) %}{% endfor %}
trimmed as (
    select
        labelled.*
        {%- for name in labels %},
        {{ 'case when ' ~ name ~ "_beyond.place is not null then '(other)' else " ~ name ~ ' end' if name in topped else name }} as part_{{ loop.index }}
        {%- endfor %}
    from labelled
    {%- for name in topped %}
    left join beyond_top as {{ name }}_beyond
        on labelled.experiment_id = {{ name }}_beyond.experiment_id
        and labelled.{{ name }} = {{ name }}_beyond.ranked_label
        and {{ pick('labelled.dimension_number', ranked_by[name]) }} = {{ name }}_beyond.dimension_number
    {%- endfor %}
),

{% set joined = "part_1 || ' / ' || part_2 || case when part_3 = '' then '' else ' / ' || part_3 end" -%}
{% set quoted = "'[' || part_1 || '] / [' || part_2 || case when part_3 = '' then '' else '] / [' || part_3 end || ']'" -%}
{% set among_namesakes = '(' ~ quoted ~ ') over (partition by experiment_id, dimension, ' ~ joined ~ ')' -%}
segmented as (
    select
        *,
        {% if input.dimensions | selectattr('cross') | list -%}
        case
            when part_2 = '' then part_1
            -- Labels that hold the separator could give two cells one name.
            when min{{ among_namesakes }} <> max{{ among_namesakes }} then {{ quoted }}
            else {{ joined }}
        end
        {%- else %}part_1{% endif %} as segment
    from trimmed
)
{%- endmacro %}
