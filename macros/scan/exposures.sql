{#
    CTEs that end in <alias>__units, for `kind: exposures`. That has a row for each unit, with the spec's
    `unit_columns`, each metric's raw variables, and its __undated_events and, if it has a window, __is_open.
#}
{% macro _scan_exposures(input) %}
{%- set prefix = input.alias ~ '__' %}
{%- set histories, events = {}, {} %}
{{ prefix }}exposures as ({{ ab_shrinkage._read_exposures(input) }}),

{{ prefix }}ordered as ({{ ab_shrinkage._order_exposures(input, prefix ~ 'exposures') }}),

{{ prefix }}entered as ({{ ab_shrinkage._first_exposures(input, prefix ~ 'ordered') }}),
{% for history in input.histories %}
{%- set name = prefix ~ history.alias %}
{%- do histories.update({history.alias: name ~ '__in_force'}) %}
{{ name }}__history as ({{ ab_shrinkage._read_history(history) }}),

{{ name }}__in_force as ({{ ab_shrinkage._history_at_exposure(input, history, prefix ~ 'entered', name ~ '__history') }}),
{% endfor %}
{%- for event_table in input.event_tables %}
{%- set name = prefix ~ event_table.alias %}
{%- do events.update({event_table.alias: name ~ '__by_unit'}) %}
{{ name }}__events as ({{ ab_shrinkage._read_events(event_table) }}),

{{ name }}__by_unit as ({{ ab_shrinkage._total_events(input, event_table, prefix ~ 'entered', name ~ '__events') }}),
{% endfor %}
{{ prefix }}units as ({{ ab_shrinkage._join_to_units(input, prefix ~ 'entered', histories, events) }}),
{% endmacro %}

{% macro _read_exposures(input) %}
    select
        {{ ab_shrinkage._experiment_label(input) }} as experiment_id,
        {{ ab_shrinkage._as_id(input.unit) }} as unit_id,
        {%- if input.cluster %}
        {{ ab_shrinkage._as_id(input.cluster) }} as cluster_id,
        {%- endif %}
        {%- for part in input.parts if not part.history %}
        {{ part.column.sql }} as {{ part.raw.sql }},
        {%- endfor %}
        {{ ab_shrinkage._as_label(input.arm) }} as arm,
        {{ ab_shrinkage._as_utc_time(input.at) }} as exposed_at
    {{ ab_shrinkage._from_where(input.table, input.where) }}
{% endmacro %}

{% macro _order_exposures(input, source) %}
    {%- set arm_so_far = 'case when exposed_at is null or exposed_at <= ' ~ input.as_of ~ ' then lower(arm) end' %}
    select
        *,
        -- Rows that tie on time are told apart by all that is read from them.
        row_number() over (
            partition by experiment_id, unit_id
            order by
                case when arm is not null then exposed_at end asc nulls last,
                {{ ab_shrinkage._by_code_point('arm') }} asc nulls last
                {%- for part in input.parts if not part.history %},
                {{ ab_shrinkage._as_sort_key(part.raw) }}
                {%- endfor %}
                {%- if input.cluster %},
                {{ ab_shrinkage._as_sort_key(dict(input.cluster, sql='cluster_id')) }}
                {%- endif %}
        ) as exposure_number,
        coalesce(
            min({{ arm_so_far }}) over (partition by experiment_id, unit_id)
            <> max({{ arm_so_far }}) over (partition by experiment_id, unit_id),
            false
        ) as in_several_arms,
        max(case when exposed_at <= {{ input.as_of }} then exposed_at end) over (partition by experiment_id, unit_id) as last_seen_at
    from {{ source }}
{% endmacro %}

{# Each edge of a window is worked out here, once for a unit and not once for each event. #}
{% macro _first_exposures(input, source) %}
    {%- set edges = [] %}
    {%- for metric in input.metrics %}
        {%- do edges.extend(ab_shrinkage._window_edges(metric).values() | select) %}
    {%- endfor %}
    select
        *,
        {%- for days in edges | unique | sort %}
        {{ ab_shrinkage._add_days('exposed_at', days) }} as {{ ab_shrinkage._edge_column(days) }},
        {%- endfor %}
        unit_id is null{{ ' or cluster_id is null' if input.cluster }} or exposed_at is null as has_no_id,
        exposed_at > {{ input.as_of }} as is_not_yet_exposed
    from {{ source }}
    -- Rows without an id cannot be told to be one unit, so each is counted.
    where exposure_number = 1 or unit_id is null
{% endmacro %}

{# `histories` and `events` map the alias of each history and event table to its source. #}
{% macro _join_to_units(input, source, histories, events) %}
    select
        {%- for history in input.histories %}
        {%- for part in history.parts %}
        {{ history.alias }}__history.{{ part.raw.sql }},
        {%- endfor %}
        {%- endfor %}
        {%- for event_table in input.event_tables %}
        {%- set totals = event_table.alias ~ '__events' %}
        {%- for metric in event_table.metrics %}
        {%- for variable in metric.variables.values() %}
        {%- set total = 'coalesce(' ~ totals ~ '.' ~ variable.raw ~ ', 0)' %}
        {%- if variable.name == 'value' and ab_shrinkage._nullable_amounts(metric) %}
        case when {{ totals }}.{{ metric.alias }}__null_events > 0 then null else {{ total }} end as {{ variable.raw }},
        {%- else %}
        {{ total }} as {{ variable.raw }},
        {%- endif %}
        {%- endfor %}
        {%- if metric.window_days %}
        entered.{{ ab_shrinkage._edge_column(ab_shrinkage._window_edges(metric).end) }} > {{ input.as_of }} as {{ metric.alias }}__is_open,
        {%- endif %}
        {{ totals }}.{{ metric.alias }}__undated_events,
        {%- endfor %}
        {%- endfor %}
        entered.*
    from {{ source }} as entered
    {%- for history in input.histories %}
    {%- set rows = history.alias ~ '__history' %}
    left join {{ histories[history.alias] }} as {{ rows }}
        on entered.experiment_id = {{ rows }}.experiment_id and entered.unit_id = {{ rows }}.unit_id
    {%- endfor %}
    {%- for event_table in input.event_tables %}
    {%- set totals = event_table.alias ~ '__events' %}
    left join {{ events[event_table.alias] }} as {{ totals }}
        on entered.experiment_id = {{ totals }}.experiment_id and entered.unit_id = {{ totals }}.unit_id
    {%- endfor %}
{% endmacro %}
