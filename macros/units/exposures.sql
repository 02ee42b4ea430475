{# From an exposure log, snapshots and event tables to `unit_rows` (see unit_table.sql). #}
{% macro units_from_exposures(input) -%}
{%- set table = find_table(input.place ~ '.table', input.table) -%}
{%- set unit = find_column(table, input.place ~ '.unit', input.unit) -%}
{%- set parts = dimension_parts(input) -%}
{%- set logged = parts | rejectattr('history') | list -%}
{%- set cluster = find_column(table, input.place ~ '.cluster', input.cluster) if input.cluster -%}
{%- do input.update(arm_column={'type': none, 'kind': 'text'}) -%}
exposures as (
    select
        {{ experiment_label(input, table) }} as experiment_id,
        {{ id(unit) }} as unit_id,
        {{ label(find_column(table, input.place ~ '.arm', input.arm)) }} as arm,
        {{ micros(find_column(table, input.place ~ '.at', input.at, 'time')) }} as exposed_at
        {%- if cluster %},
        {{ id(cluster) }} as cluster_id
        {%- endif %}
        {%- for part in logged %}
            {%- do part.update(found=find_column(table, part.place, part.column)) %},
        {{ part.found.sql }} as {{ part.alias }}
        {%- endfor %}
    {{ filtered(table, input.where) }}
),

{% set seen = 'case when coalesce(exposed_at, 0) <= ' ~ input.as_of ~ ' then {0} end' -%}
ordered as (
    select
        *,
        -- Rows that tie on time are told apart by all that is read from them.
        row_number() over (
            partition by experiment_id, unit_id
            order by
                case when arm is not null then exposed_at end nulls last,
                {{ sortable('arm') }} nulls last
                {%- for part in logged %},
                {{ sort_key(part.alias, part.found) }}
                {%- endfor %}
                {%- if cluster %},
                {{ sort_key('cluster_id', cluster) }}
                {%- endif %}
        ) as exposure_number,
        min({{ seen.format('lower(arm)') }}) over (partition by experiment_id, unit_id)
        <> max({{ seen.format('lower(arm)') }}) over (partition by experiment_id, unit_id) as in_several_arms,
        max({{ seen.format('exposed_at') }}) over (partition by experiment_id, unit_id) as last_seen
    from exposures
),

-- Rows without an id cannot be told to be one unit, so each is counted.
entered as (
    select * from ordered
    where exposure_number = 1 or unit_id is null
),

{% set histories = grouped(parts | selectattr('history'), ['history', 'unit', 'valid_from', 'valid_to']) -%}
{% for history in histories -%}
{{ attributes_at_exposure('history_' ~ loop.index, history, input, unit) }},

{% endfor -%}
{% for metric in input.metrics %}{% do metric.update(number=loop.index) %}{% endfor -%}
{% set event_tables = grouped(input.metrics, ['table']) -%}
{% for metrics in event_tables -%}
{{ events_by_unit('events_' ~ loop.index, metrics, input, unit) }},

{% endfor -%}
unit_rows as (
    select
        entered.*,
        entered.unit_id is null or entered.exposed_at is null as has_no_id,
        entered.exposed_at > {{ input.as_of }} as is_not_yet_exposed
        {%- for history in histories %}
            {%- set name = 'history_' ~ loop.index %}
            {%- for part in history %},
        {{ name }}.{{ part.alias }}
            {%- endfor %}
        {%- endfor %}
        {%- for metrics in event_tables %}
            {%- set name = 'events_' ~ loop.index %}
            {%- for metric in metrics %}
                {%- for variable in metric_variables(metric) %},
        {% set total = 'coalesce(' ~ name ~ '.' ~ variable ~ '_' ~ metric.number ~ ', 0)' -%}
        {{ 'case when ' ~ name ~ '.nulls_' ~ metric.number ~ ' > 0 then null else ' ~ total ~ ' end'
            if variable == 'y' and metric.missing != 'zero' else total }} as {{ variable }}_{{ metric.number }}
                {%- endfor %},
        {{ name }}.undated_{{ metric.number }},
        {{ 'entered.exposed_at + ' ~ days_in_micros((metric.delay_days or 0) + metric.window_days) ~ ' > ' ~ input.as_of
            if metric.window_days else 'false' }} as is_open_{{ metric.number }}
            {%- endfor %}
        {%- endfor %}
    from entered
    {%- for prefix, groups in {'history_': histories, 'events_': event_tables}.items() %}
        {%- for _ in groups %}
    left join {{ prefix ~ loop.index }} on {{ same('entered', prefix ~ loop.index, ['experiment_id', 'unit_id']) }}
        {%- endfor %}
    {%- endfor %}
)
{%- endmacro %}

{% macro sort_key(expression, column) -%}
    {{ sortable(typed(expression, 'text')) if column.kind == 'text' else expression }} nulls last
{%- endmacro %}

{# Ids of different kinds are compared as text. #}
{% macro same_id(left, left_column, right, right_column) -%}
    {%- if left_column.kind != 'text' and left_column.kind == right_column.kind -%}
        {{ left }} = {{ right }}
    {%- else -%}
        {{ id_text(left, left_column) }} = {{ id_text(right, right_column) }}
    {%- endif -%}
{%- endmacro %}

{% macro id_text(expression, column) %}
    {{ return(typed(expression, 'text') if column.kind == 'text' else label(dict(column, sql=expression))) }}
{% endmacro %}

{# Lists of the items that agree on `keys`. #}
{% macro grouped(items, keys) %}
    {% set groups = {} %}
    {% for item in items %}
        {% do groups.setdefault(tojson(item.items() | selectattr('0', 'in', keys) | list), []).append(item) %}
    {% endfor %}
    {{ return(groups.values() | list) }}
{% endmacro %}
