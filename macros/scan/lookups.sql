{# Dimensions whose values are in another table: a snapshot, which has `times`, or a table with one row for each id. #}

{# CTEs that end, for each lookup, in the name that `_lookup_source` gives. #}
{% macro _scan_lookups(input, units, links=none) %}
{%- for lookup in input.lookups %}
{%- set name = input.alias ~ '__' ~ lookup.alias %}
{{ name }}__rows as ({{ ab_shrinkage._read_lookup(lookup) }}),

{{ ab_shrinkage._lookup_source(input, lookup) }} as ({{ ab_shrinkage._look_up(
    input, lookup, units, name ~ '__rows', links if lookup.is_linked else none
) }}),
{% endfor %}
{%- endmacro %}

{% macro _lookup_source(input, lookup) %}
    {{ return(input.alias ~ '__' ~ lookup.alias ~ '__by_unit_id') }}
{% endmacro %}

{% macro _read_lookup(lookup) %}
    {%- set id = ab_shrinkage._as_tidy_id(lookup.unit) %}
    select
        {%- for part in lookup.parts %}
        {{ part.sql }} as {{ part.raw.sql }},
        {%- endfor %}
        {%- for name, time in lookup.times.items() %}
        {{ ab_shrinkage._as_utc_time(time) }} as {{ name }},
        {%- else %}
        count(*) over (partition by {{ id }}) > 1 as is_repeated,
        {%- endfor %}
        {{ id }} as unit_id
    from {{ lookup.table.relation }}
{% endmacro %}

{# One row per experiment and unit. Of a snapshot, it is the latest row that was in force at the first exposure. #}
{% macro _look_up(input, lookup, units, rows, links) %}
    {%- set exposure_day = ab_shrinkage._start_of_day('entered.exposed_at') %}
    {%- set has_spellings = not links and 'text' in [input.unit.family, lookup.unit.family] %}
    {%- set unit_id = ab_shrinkage._id_text(dict(input.unit, sql='entered.unit_id')) %}
    {%- set lookup_id = ab_shrinkage._id_text(dict(lookup.unit, sql='lookup.unit_id')) %}
    {%- set each_unit = 'partition by entered.experiment_id, entered.unit_id' %}
    select * from (
        select
            entered.experiment_id,
            entered.unit_id,
            {%- for part in lookup.parts %}
            lookup.{{ part.raw.sql }},
            {%- endfor %}
            {%- if not lookup.times %}
            {%- if has_spellings %}
            -- Several spellings of the id, of which none is the unit's own, are repeats too.
            lookup.is_repeated or ({{ unit_id }} <> {{ lookup_id }} and count(*) over ({{ each_unit }}) > 1) as is_repeated,
            {%- else %}
            lookup.is_repeated,
            {%- endif %}
            {%- endif %}
            row_number() over (
                {{ each_unit }}
                order by
                    {%- if has_spellings %}
                    {{ unit_id }} = {{ lookup_id }} desc,
                    {%- elif links %}
                    {{ ab_shrinkage._as_sort_key(dict(input.identity.other, sql='links.other_id')) }},
                    {%- endif %}
                    {{ 'lookup.valid_from' if lookup.times else 'lookup.is_repeated' }} desc
                    {%- for part in lookup.parts %},
                    {{ ab_shrinkage._as_sort_key(dict(part.raw, sql='lookup.' ~ part.raw.sql)) }}
                    {%- endfor %}
            ) as preference
        from {{ units }} as entered
        {{ ab_shrinkage._join_by_id(input, rows, 'lookup', lookup.unit, links) | indent(4) }}
        {%- if lookup.times %}
        {#- A change that is dated on the day of exposure may have come after it. #}
        {%- set has_started = '< ' ~ exposure_day if lookup.times.valid_from.family == 'date' else '<= entered.exposed_at' %}
        {%- set has_not_ended = '>= ' ~ exposure_day if lookup.times.valid_to.family == 'date' else '> entered.exposed_at' %}
        where
            lookup.valid_from {{ has_started }}
            and (lookup.valid_to is null or lookup.valid_to {{ has_not_ended }})
        {%- endif %}
    ) as candidates
    where preference = 1
{% endmacro %}

{# The units with the values that were looked up for them. #}
{% macro _join_lookups(input, units) %}
    select
        {%- for lookup in input.lookups %}
        {%- for part in lookup.parts %}
        {{ lookup.alias }}__lookup.{{ part.raw.sql }},
        {%- endfor %}
        {%- endfor %}
        units.*
    from {{ units }} as units
    {%- for lookup in input.lookups %}
    {%- set values = lookup.alias ~ '__lookup' %}
    left join {{ ab_shrinkage._lookup_source(input, lookup) }} as {{ values }}
        on units.experiment_id = {{ values }}.experiment_id and units.unit_id = {{ values }}.unit_id
    {%- endfor %}
{% endmacro %}
