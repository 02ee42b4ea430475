{# CTEs for each event table, with the names that `_event_sources` gives. #}
{% macro _scan_events(input, units, links) %}
{%- set prefix = input.alias ~ '__' %}
{%- if input.skips_unchosen_metrics %}
{{ prefix }}plan_lists as ({{ ab_shrinkage._select_from_plan('stg_shrinkage__plan_lists') }}),
{% endif %}
{{ prefix }}spans as ({{ ab_shrinkage._span_experiments(input, units) }}),
{% for event_table in input.event_tables %}
{%- set sources = ab_shrinkage._event_sources(input, event_table) %}
{{ sources.periods }} as ({{ ab_shrinkage._find_periods(input, event_table, prefix ~ 'spans', prefix ~ 'plan_lists') }}),

{{ sources.events }} as {{ ab_shrinkage._dialect().computed_per_use }}({{ ab_shrinkage._read_events(event_table) }}),

{{ sources.by_unit }} as ({{ ab_shrinkage._total_events(
    input, event_table, units, sources.periods, sources.events, links if event_table.is_linked else none
) }}),
{% endfor %}
{%- endmacro %}

{% macro _event_sources(input, event_table) %}
    {% set name = input.alias ~ '__' ~ event_table.alias %}
    {{ return({'periods': name ~ '__periods', 'events': name ~ '__events', 'by_unit': name ~ '__by_unit', 'by_day': name ~ '__by_day'}) }}
{% endmacro %}

{# One event table, with all that its metrics read from it. #}
{% macro _read_events(event_table) %}
    {%- set has_roles = event_table.units | length > 1 %}
    select
        {%- for time in event_table.times %}
        {{ ab_shrinkage._as_finite_time(time) }} as {{ event_table.column_aliases[time.name] }}__utc,
        {%- endfor %}
        {%- for amount in event_table.amounts %}
        {{ ab_shrinkage._as_number(amount) }} as {{ event_table.column_aliases[amount.name] }}__number,
        {%- endfor %}
        {%- for metric in event_table.metrics if metric.where %}
        (
            {{ metric.where }}
        ) as {{ metric.alias }}__passes_filter,
        {%- endfor %}
        {%- if has_roles %}
        shrinkage_role,
        case shrinkage_role
            {%- for unit in event_table.units %}
            when {{ ab_shrinkage._quoted_text(unit.name) }} then {{ ab_shrinkage._id_text(dict(unit, sql=ab_shrinkage._as_tidy_id(unit))) }}
            {%- endfor %}
        end as unit_id
        {%- else %}
        {{ ab_shrinkage._as_tidy_id(event_table.units | first) }} as unit_id
        {%- endif %}
    from {{ event_table.table.relation }}
    {%- if has_roles %}
    -- An event has a row for each column that names a unit, such as its buyer and its seller.
    cross join (
        {%- for unit in event_table.units %}
        {%- if not loop.first %}
        union all
        {%- endif %}
        select {{ ab_shrinkage._quoted_text(unit.name) }} as shrinkage_role
        {%- endfor %}
    ) as shrinkage_roles
    {%- endif %}
{% endmacro %}

{# One row per unit that has events, with each metric's raw variables. #}
{% macro _total_events(input, event_table, units, periods, events, links) %}
    {%- set aliases = event_table.column_aliases %}
    {%- set event_unit = {'family': 'text'} if event_table.units | length > 1 else event_table.units | first %}
    select
        {%- for metric in event_table.metrics %}
        {%- set time, edges = aliases[metric.at.name] ~ '__utc', ab_shrinkage._window_edges(metric) %}
        {%- set filters = ab_shrinkage._in_role(event_table, metric) + ab_shrinkage._passes_filter(metric) %}
        {%- set stop = 'dates_stop_at' if metric.at.family == 'date' else 'times_stop_at' %}
        {%- set in_window = (filters + [
            time ~ ' >= ' ~ edges.start.name, time ~ ' < ' ~ (edges.end.name if edges.end else stop)
        ]) | join(' and ') %}
        {%- for variable in metric.variables.values() %}
        {%- set is_counted = in_window if not variable.is_covariate else (filters + [
            time ~ ' >= ' ~ edges.covariate_start.name, time ~ ' < ' ~ edges.covariate_end.name
        ]) | join(' and ') %}
        {%- set amount = aliases[variable.column.name] ~ '__number' if variable.column else 1 %}
        {%- set total = metric.type.over_events.format('case when ' ~ is_counted ~ ' then ' ~ amount ~ ' end') %}
        {{ total if variable.column else ab_shrinkage._cast_to('double', total) }} as {{ variable.raw }},
        {%- endfor %}
        {%- set null_tests = [] %}
        {%- for column in ab_shrinkage._nullable_amounts(metric) %}
            {%- do null_tests.append(aliases[column.name] ~ '__number is null') %}
        {%- endfor %}
        {%- if null_tests %}
        count(case when {{ in_window }} and ({{ null_tests | join(' or ') }}) then 1 end) as {{ metric.alias }}__null_events,
        {%- endif %}
        count(case when {{ (filters + [time ~ ' is null']) | join(' and ') }} then 1 end) as {{ metric.alias }}__undated_events,
        {%- set in_period = ab_shrinkage._in_role(event_table, metric) + ab_shrinkage._in_period(metric, time) %}
        count(case when {{ in_period | join(' and ') }} then 1 end) as {{ metric.alias }}__joined_events,
        {%- endfor %}
        entered.experiment_id,
        entered.unit_id
    from {{ units }} as entered
    inner join {{ periods }} as periods on entered.experiment_id = periods.experiment_id
    {{ ab_shrinkage._join_by_id(input, events, 'events', event_unit, links) }}
    {%- set could_count = [] %}
    {%- for time in event_table.times %}
        {%- set name = aliases[time.name] ~ '__utc' %}
        {%- do could_count.append('coalesce(' ~ name ~ ' >= times_start_at and ' ~ name ~ ' < times_stop_at, true)') %}
    {%- endfor %}
    -- Most of a unit's events are from long before or after the test. Those with no time stay, to be counted.
    where entered.has_entered{{ ' and links.gets_events' if links }} and ({{ could_count | join(' or ') }})
    group by entered.experiment_id, entered.unit_id
{% endmacro %}

{# Conditions on an event, each as a list that is empty where none is needed. #}
{% macro _in_role(event_table, metric) %}
    {{ return(['shrinkage_role = ' ~ ab_shrinkage._quoted_text(metric.unit.name)] if event_table.units | length > 1 else []) }}
{% endmacro %}

{% macro _passes_filter(metric) %}
    {{ return([metric.alias ~ '__passes_filter'] if metric.where else []) }}
{% endmacro %}

{% macro _in_period(metric, time) %}
    {{ return([time ~ ' >= period_start', time ~ ' < ' ~ metric.alias ~ '__period_end']) }}
{% endmacro %}

{# The units with each metric's raw variables, which are zero where there was no event. #}
{% macro _join_events(input, units) %}
    select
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
        {%- set end = ab_shrinkage._window_edges(metric).end.name %}
        coalesce({{ end }} > measured_until, false) as {{ metric.alias }}__is_cut,
        {{ end }} > {{ input.as_of }} and coalesce({{ end }} <= measured_until, true) as {{ metric.alias }}__is_open,
        {%- endif %}
        {{ totals }}.{{ metric.alias }}__undated_events,
        {{ totals }}.{{ metric.alias }}__joined_events,
        {%- endfor %}
        {%- endfor %}
        entered.*
    from {{ units }} as entered
    {%- for event_table in input.event_tables %}
    {%- set totals = event_table.alias ~ '__events' %}
    left join {{ ab_shrinkage._event_sources(input, event_table).by_unit }} as {{ totals }}
        on entered.experiment_id = {{ totals }}.experiment_id and entered.unit_id = {{ totals }}.unit_id
    {%- endfor %}
{% endmacro %}

{# The columns in which one null, in the window, leaves the unit's value unknown. #}
{% macro _nullable_amounts(metric) %}
    {{ return(metric.variables.values() | rejectattr('null_is_zero') | map(attribute='column') | select | list) }}
{% endmacro %}
