{# Which times a metric reads: for each unit, and over a whole experiment. A date is a whole day, so it is compared with midnights. #}

{# Each edge has a column's `name` and `sql`. A metric with no window has no `end`, and one with no covariate no `covariate_start`. #}
{% macro _window_edges(metric) %}
    {% set start = metric.delay_days or 0 %}
    {{ return({
        'start': ab_shrinkage._window_edge(metric, start),
        'end': ab_shrinkage._window_edge(metric, start + metric.window_days) if metric.window_days else none,
        'covariate_start': ab_shrinkage._window_edge(metric, -metric.covariate_days) if metric.covariate_days else none,
        'covariate_end': ab_shrinkage._window_edge(metric, 0),
    }) }}
{% endmacro %}

{# Such as exposed_at_plus_7_days, or for dates exposed_on_plus_7_days. #}
{% macro _window_edge(metric, days) %}
    {% set name, sql = ('exposed_on', ab_shrinkage._start_of_day('exposed_at')) if metric.at.family == 'date'
        else ('exposed_at', 'exposed_at') %}
    {% if not days %}
        {{ return({'name': name, 'sql': sql}) }}
    {% endif %}
    {% set count = modules.re.sub('\\W', '_', (days | abs | string).removesuffix('.0')) %}
    {{ return({'name': name ~ ('_plus_' if days > 0 else '_minus_') ~ count ~ '_days', 'sql': ab_shrinkage._add_days(sql, days)}) }}
{% endmacro %}

{# One row per experiment: when its units came, and when its events stop. #}
{% macro _span_experiments(input, units) %}
    select
        experiment_id,
        min(exposed_at) as first_seen_at,
        max(exposed_at) as last_entered_at,
        max(last_seen_at) as last_seen_at,
        measured_until is not null as has_planned_end,
        case when measured_until < {{ input.as_of }} then measured_until else {{ input.as_of }} end as times_stop_at,
        case
            when measured_until < {{ input.as_of }} then {{ ab_shrinkage._start_of_day('measured_until') }}
            else {{ input.as_of }}
        end as dates_stop_at
    from {{ units }}
    where has_entered and experiment_id is not null
    group by experiment_id, measured_until
{% endmacro %}

{#
    The experiments that need this event table, each with the whole days on which a metric could count an event.
    The checks on the table's ids look at those days. `times_start_at` is earlier by the longest covariate.
#}
{% macro _find_periods(input, event_table, spans, lists) %}
    select
        *,
        {%- for metric in event_table.metrics %}
        {%- set reach = (metric.delay_days or 0) + metric.window_days + 1 if metric.window_days %}
        {%- set end = 'least(times_stop_at, ' ~ ab_shrinkage._add_days('last_entered_at', reach) ~ ')' if reach else 'times_stop_at' %}
        {{ ab_shrinkage._start_of_day(end) }} as {{ metric.alias }}__period_end,
        {%- endfor %}
        {%- set first_day = ab_shrinkage._start_of_day('first_seen_at') %}
        {%- set look_back = event_table.metrics | map(attribute='covariate_days') | select | max %}
        {{ ab_shrinkage._add_days(first_day, -look_back) if look_back else first_day }} as times_start_at,
        {{ first_day }} as period_start
    from {{ spans }}
    {%- if input.skips_unchosen_metrics %}
    {%- set keys = [] %}
    {%- for metric in event_table.metrics %}
        {%- do keys.append(ab_shrinkage._list_key(ab_shrinkage._quoted_text(metric.name))) %}
    {%- endfor %}
    where
        experiment_id not in (
            select experiment_id from {{ lists }}
            where chooses_metric
            group by experiment_id
            having count(case when item_key in ({{ keys | join(', ') }}) then 1 end) = 0
        )
    {%- endif %}
{% endmacro %}
