{# One row per unit, from the latest snapshot row that was in force at its first exposure. #}
{% macro attributes_at_exposure(name, parts, input, unit) -%}
{%- set place = parts[0].place -%}
{%- set table = find_table(place ~ '.history', parts[0].history) -%}
{%- set key = find_column(table, place ~ '.unit', parts[0].unit or input.unit) -%}
{{ name }}_rows as (
    select
        {{ key.sql }} as unit_id,
        {{ micros(find_column(table, place ~ '.valid_from', parts[0].valid_from, 'time')) }} as valid_from,
        {{ micros(find_column(table, place ~ '.valid_to', parts[0].valid_to, 'time')) }} as valid_to
        {%- for part in parts %}
            {%- do part.update(found=find_column(table, part.place, part.column)) %},
        {{ part.found.sql }} as {{ part.alias }}
        {%- endfor %}
    from {{ table.relation }}
),

{{ name }}_in_force as (
    select
        entered.experiment_id,
        entered.unit_id,
        {%- for part in parts %}
        history.{{ part.alias }},
        {%- endfor %}
        row_number() over (
            partition by entered.experiment_id, entered.unit_id
            order by
                history.valid_from desc
                {%- for part in parts %},
                {{ sort_key('history.' ~ part.alias, part.found) }}
                {%- endfor %}
        ) as recency
    from entered
    inner join {{ name }}_rows as history
        on {{ same_id('entered.unit_id', unit, 'history.unit_id', key) }}
    where
        history.valid_from <= entered.exposed_at
        and (history.valid_to is null or history.valid_to > entered.exposed_at)
),

{{ name }} as (
    select * from {{ name }}_in_force
    where recency = 1
)
{%- endmacro %}
