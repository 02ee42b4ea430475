{# How the rows of other tables find their units: by the unit's own id, or through the `identity` map. #}

{% macro _read_identity(identity) %}
    select
        {{ ab_shrinkage._as_tidy_id(identity.unit) }} as unit_id,
        {{ ab_shrinkage._as_tidy_id(identity.other) }} as other_id
    from {{ identity.table.relation }}
{% endmacro %}

{# One row per experiment, unit and row of the map. Of the units that share another id, the first to enter gets its events. #}
{% macro _link_units(input, units, id_map) %}
    {%- set other = dict(input.identity.other, sql='id_map.other_id') %}
    select
        entered.experiment_id,
        entered.unit_id,
        id_map.other_id,
        {%- if other.family == 'text' %}
        {%- set same_key = 'partition by entered.experiment_id, ' ~ ab_shrinkage._id_key(other) %}
        min(id_map.other_id) over ({{ same_key }}) <> max(id_map.other_id) over ({{ same_key }}) as has_twin,
        {%- endif %}
        row_number() over (
            partition by entered.experiment_id, id_map.other_id
            order by
                entered.is_planned desc,
                entered.exposed_at asc,
                {{ ab_shrinkage._as_sort_key(dict(input.unit, sql='entered.unit_id')) }}
        ) = 1 as gets_events
    from {{ units }} as entered
    inner join {{ id_map }} as id_map
        on {{ ab_shrinkage._is_unit(input, dict(input.identity.unit, sql='id_map.unit_id')) }}
    where id_map.other_id is not null and entered.has_entered
{% endmacro %}

{% macro _is_unit(input, id) %}
    {{ return(ab_shrinkage._is_id_of(dict(input.unit, sql='entered.unit_id'), 'entered.has_twin' if input.at else none, id)) }}
{% endmacro %}

{# Where a log or a map has both 7 and 007 they may be different people, so each takes only its own spelling. A finding asks. #}
{% macro _is_id_of(owner, has_twin, id) %}
    {% set is_same = ab_shrinkage._is_same_id(owner, id) %}
    {% if has_twin and owner.family == 'text' %}
        {{ return(is_same ~ ' and (not ' ~ has_twin ~ ' or ' ~ owner.sql ~ ' = ' ~ ab_shrinkage._id_text(id) ~ ')') }}
    {% endif %}
    {{ return(is_same) }}
{% endmacro %}

{# The joins that follow `from ... as entered`, and reach `source` as `alias`. `links` is none for a join on the unit's own id. #}
{% macro _join_by_id(input, source, alias, id_column, links) -%}
    {%- set id = dict(id_column, sql=alias ~ '.unit_id') -%}
    {%- if links -%}
    inner join {{ links }} as links
        on entered.experiment_id = links.experiment_id and entered.unit_id = links.unit_id
    inner join {{ source }} as {{ alias }}
        on {{ ab_shrinkage._is_id_of(dict(input.identity.other, sql='links.other_id'), 'links.has_twin', id) }}
    {%- else -%}
    inner join {{ source }} as {{ alias }}
        on {{ ab_shrinkage._is_unit(input, id) }}
    {%- endif -%}
{%- endmacro %}
