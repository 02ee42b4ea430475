{#
    CTEs that end in <alias>__units, for `kind: exposures`. That has a row for each unit, with the spec's
    `unit_columns`, and each metric's raw variables and counts of events. A metric with a window also has
    __is_open and __is_cut.
#}
{% macro _scan_exposures(input) %}
{%- set prefix = input.alias ~ '__' %}
{%- set links = prefix ~ 'links' %}
{{ prefix }}plan as ({{ ab_shrinkage._select_from_plan('stg_shrinkage__phases') }}),

{{ prefix }}phases as ({{ ab_shrinkage._bound_phases(input, prefix ~ 'plan') }}),

{{ prefix }}exposures as ({{ ab_shrinkage._read_exposures(input) }}),

{{ prefix }}placed as ({{ ab_shrinkage._place_exposures(input, prefix ~ 'exposures', prefix ~ 'phases', prefix ~ 'plan') }}),

{{ prefix }}ordered as ({{ ab_shrinkage._order_exposures(input, prefix ~ 'placed') }}),

{{ prefix }}notable as ({{ ab_shrinkage._drop_plain_repeats(prefix ~ 'ordered') }}),

{{ prefix }}crossers as ({{ ab_shrinkage._find_crossers(prefix ~ 'notable') }}),

{{ prefix }}entered as ({{ ab_shrinkage._first_exposures(input, prefix ~ 'notable', prefix ~ 'crossers') }}),
{% if input.identity %}
{{ prefix }}id_map as ({{ ab_shrinkage._read_identity(input.identity) }}),

{{ links }} as ({{ ab_shrinkage._link_units(input, prefix ~ 'entered', prefix ~ 'id_map') }}),
{% endif %}
{{- ab_shrinkage._scan_lookups(input, prefix ~ 'entered', links) }}
{{- ab_shrinkage._scan_events(input, prefix ~ 'entered', links) }}
{{ prefix }}units as ({{ ab_shrinkage._join_events(input, prefix ~ 'entered') }}),
{% endmacro %}

{% macro _read_exposures(input) %}
    select
        {{ ab_shrinkage._experiment_label(input) }} as experiment_id,
        {{ ab_shrinkage._as_tidy_id(input.unit) }} as unit_id,
        {%- if input.cluster %}
        {{ ab_shrinkage._as_tidy_id(input.cluster) }} as cluster_id,
        {%- endif %}
        {%- if input.strata %}
        {{ ab_shrinkage._as_segment(input.strata) }} as stratum,
        {%- endif %}
        {%- for part in input.parts if not part.lookup %}
        {{ part.sql }} as {{ part.raw.sql }},
        {%- endfor %}
        {{ ab_shrinkage._as_label(input.arm) }} as arm,
        {{ ab_shrinkage._as_finite_time(input.at) }} as exposed_at
    {{ ab_shrinkage._from_where(input.table, input.where) }}
{% endmacro %}

{# One row per planned experiment and phase. The first and the last reach to the ends of time, so every exposure finds one. #}
{% macro _bound_phases(input, plan) %}
    {%- set earliest, latest = ab_shrinkage._time_literal('0001-01-01 00:00:00'), ab_shrinkage._time_literal('9999-12-31 23:59:59') %}
    select distinct
        experiment_id,
        phase,
        case when phase = 1 then {{ earliest }} else phase_started_at end as phase_from,
        coalesce(next_phase_started_at, {{ latest }}) as phase_until,
        started_at,
        {%- if input.at.family == 'date' %}
        -- A date is a whole day, and all of it must be before the end.
        {{ ab_shrinkage._start_of_day('ended_at') }} as ended_at,
        {%- else %}
        ended_at,
        {%- endif %}
        measured_until
    from {{ plan }}
{% endmacro %}

{# What the plan says of each exposure. In an experiment that it does not know, every arm and time will do. #}
{% macro _place_exposures(input, source, phases, plan) %}
    select
        exposures.*,
        phases.phase,
        phases.measured_until,
        coalesce(exposures.exposed_at < phases.started_at or exposures.exposed_at >= phases.ended_at, false) as is_outside_dates,
        coalesce(exposures.exposed_at > {{ input.as_of }}, false) as is_not_yet_exposed,
        phases.phase is null or planned_arms.arm is not null as is_planned
    from {{ source }} as exposures
    left join {{ phases }} as phases
        on
            exposures.experiment_id = phases.experiment_id
            and coalesce(exposures.exposed_at, {{ input.as_of }}) >= phases.phase_from
            and coalesce(exposures.exposed_at, {{ input.as_of }}) < phases.phase_until
    left join {{ plan }} as planned_arms
        on exposures.experiment_id = planned_arms.experiment_id and lower(exposures.arm) = planned_arms.lower_arm and planned_arms.phase = 1
{% endmacro %}

{# A unit enters at its first exposure that is within the dates, and in a planned arm if it has one. #}
{% macro _order_exposures(input, source) %}
    {%- set is_read = 'not (is_outside_dates or is_not_yet_exposed)' %}
    select
        *,
        row_number() over ({{ ab_shrinkage._in_order_of_entry(input) }}        ) as exposure_number,
        first_value(lower(arm)) over ({{ ab_shrinkage._in_order_of_entry(input) }}        ) as first_arm,
        max(case when {{ is_read }} then exposed_at end) over (partition by experiment_id, unit_id) as last_seen_at,
        max(case when {{ is_read }} and is_planned and exposed_at is not null then 1 else 0 end) over (
            partition by experiment_id, unit_id
        ) = 1 as has_planned_arm
    from {{ source }}
{% endmacro %}

{# Rows that tie on time are told apart by all that is read from them. #}
{% macro _in_order_of_entry(input) %}
            partition by experiment_id, unit_id
            order by
                case
                    when is_outside_dates then 5
                    when arm is null or exposed_at is null then 4
                    when is_not_yet_exposed then 3
                    when not is_planned then 2
                    else 1
                end asc,
                exposed_at asc nulls last,
                {{ ab_shrinkage._by_code_point('arm') }} asc nulls last
                {%- for part in input.parts if not part.lookup %},
                {{ ab_shrinkage._as_sort_key(part.raw) }}
                {%- endfor %}
                {%- if input.strata %},
                {{ ab_shrinkage._by_code_point('stratum') }} asc
                {%- endif %}
                {%- if input.cluster %},
                {{ ab_shrinkage._as_sort_key(dict(input.cluster, sql='cluster_id')) }}
                {%- endif %}
{% endmacro %}

{# Keeps the exposures by which a unit enters, and those that a check counts. #}
{% macro _drop_plain_repeats(source) %}
    select
        *,
        -- Rows without an id cannot be told to be one unit, so each is counted.
        exposure_number = 1 or unit_id is null as is_first,
        unit_id is not null and lower(arm) <> first_arm and not (is_outside_dates or is_not_yet_exposed) as is_in_another_arm,
        has_planned_arm and not is_planned as is_placeholder
    from {{ source }}
    where exposure_number = 1 or unit_id is null or lower(arm) <> first_arm or is_outside_dates
{% endmacro %}

{% macro _find_crossers(source) %}
    select
        experiment_id,
        unit_id,
        min(exposed_at) as crossed_at
    from {{ source }}
    where is_in_another_arm and not is_placeholder
    group by experiment_id, unit_id
{% endmacro %}

{# Each edge of a window is worked out here, once for a unit and not once for each event. #}
{% macro _first_exposures(input, source, crossers) %}
    {%- set edges = {} %}
    {%- for metric in input.metrics %}
        {%- for edge in ab_shrinkage._window_edges(metric).values() if edge and edge.name != 'exposed_at' %}
            {%- do edges.update({edge.name: edge.sql}) %}
        {%- endfor %}
    {%- endfor %}
    {%- set has_no_id = 'firsts.unit_id is null' ~ (' or cluster_id is null' if input.cluster else '') ~ ' or exposed_at is null' %}
    select
        firsts.*,
        {%- for name, sql in edges.items() %}
        {{ sql }} as {{ name }},
        {%- endfor %}
        {%- if input.unit.family == 'text' %}
        count(*) over (
            partition by
                firsts.experiment_id,
                is_outside_dates or is_not_yet_exposed,
                {{ ab_shrinkage._id_key(dict(input.unit, sql='firsts.unit_id')) }}
        ) > 1 as has_twin,
        {%- endif %}
        crossers.crossed_at,
        crossers.unit_id is not null as in_several_arms,
        {{ has_no_id }} as has_no_id,
        arm is not null and not is_outside_dates and not is_not_yet_exposed and not ({{ has_no_id }}) as has_entered
    from {{ source }} as firsts
    left join {{ crossers }} as crossers on firsts.experiment_id = crossers.experiment_id and firsts.unit_id = crossers.unit_id
    where is_first
{% endmacro %}
