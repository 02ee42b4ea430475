{# How many events each experiment could have joined. tallies.sql says how that is stored. #}

{# Events by day, and by all that a metric filters them on, so that each experiment adds up days and not events. #}
{% macro _count_events_by_day(event_table, events) %}
    {%- set days = {} %}
    {%- for time in event_table.times %}
        {%- set alias = event_table.column_aliases[time.name] %}
        {%- do days.update({alias ~ '__day': ab_shrinkage._start_of_day(alias ~ '__utc')}) %}
    {%- endfor %}
    {%- set keys = ['shrinkage_role'] if event_table.units | length > 1 else [] %}
    {%- set filters = [] %}
    {%- for metric in event_table.metrics %}
        {%- do filters.extend(ab_shrinkage._passes_filter(metric)) %}
    {%- endfor %}
    select
        {%- for name, day in days.items() %}
        {{ day }} as {{ name }},
        {%- endfor %}
        {%- for key in keys + filters %}
        {{ key }},
        {%- endfor %}
        {%- if event_table.units | selectattr('family', 'eq', 'text') | list %}
        count(case when {{ ab_shrinkage._is_rounded_id('unit_id') }} then 1 end) as events_with_rounded_id,
        {%- else %}
        0 as events_with_rounded_id,
        {%- endif %}
        count(*) as events,
        count(unit_id) as events_with_id
    from {{ events }}
    group by {{ (days.values() | list + keys + filters) | join(', ') }}
{% endmacro %}

{# One row per experiment and metric. #}
{% macro _tally_events(event_table, periods, days) %}
    {%- set names, tallied, filtered, without_id, rounded = [], [], [], [], [] %}
    {%- for metric in event_table.metrics %}
        {%- set day = event_table.column_aliases[metric.at.name] ~ '__day' %}
        {%- set name = ab_shrinkage._quoted_text(metric.name) %}
        {%- set in_period = ['tallied_metric = ' ~ name]
            + ab_shrinkage._in_role(event_table, metric) + ab_shrinkage._in_period(metric, day) %}
        {%- set is_counted = (in_period + ab_shrinkage._passes_filter(metric)) | join(' and ') %}
        {%- do tallied.append('when ' ~ in_period | join(' and ') ~ ' then events_with_id') %}
        {%- do filtered.append('when ' ~ is_counted ~ ' then events') %}
        {%- do without_id.append('when ' ~ is_counted ~ ' then events - events_with_id') %}
        {%- do rounded.append('when ' ~ is_counted ~ ' then days.events_with_rounded_id') %}
        {%- do names.append({'tallied_metric': metric.name, 'has_window': metric.window_days is not none}) %}
    {%- endfor %}
    {{- ab_shrinkage._select_tally('events', {
        'metric': 'tallied_metric',
        'tallied_name': ab_shrinkage._quoted_text(event_table.table.name),
        'tallied': 'sum(case ' ~ tallied | join(' ') ~ ' else 0 end)',
        'filtered_events': 'sum(case ' ~ filtered | join(' ') ~ ' else 0 end)',
        'events_without_id': 'sum(case ' ~ without_id | join(' ') ~ ' else 0 end)',
        'events_with_rounded_id': 'sum(case ' ~ rounded | join(' ') ~ ' else 0 end)',
        'has_end': 'has_window or has_planned_end',
        'last_seen_at': 'max(last_seen_at)',
    }) }}
    from {{ periods }}
    cross join ({{ ab_shrinkage._literal_table({'tallied_metric': 'text', 'has_window': 'boolean'}, names) | indent(4) }}    ) as metrics
    cross join {{ days }} as days
    group by experiment_id, tallied_metric, has_window, has_planned_end
{% endmacro %}
