{# One event table, with all that its metrics read from it. #}
{% macro _read_events(event_table) %}
    {%- set has_roles = event_table.units | length > 1 %}
    select
        {%- for time in event_table.times %}
        {{ ab_shrinkage._as_utc_time(time) }} as {{ event_table.column_aliases[time.name] }}__utc,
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
            when {{ ab_shrinkage._quoted_text(unit.name) }} then {{ ab_shrinkage._as_id_text(unit) }}
            {%- endfor %}
        end as unit_id
        {%- else %}
        {{ (event_table.units | first).sql }} as unit_id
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
{% macro _total_events(input, event_table, units, events) %}
    {%- set aliases, has_roles = event_table.column_aliases, event_table.units | length > 1 %}
    {%- set event_unit = {'sql': 'events.unit_id', 'family': 'text'} if has_roles
        else dict(event_table.units | first, sql='events.unit_id') %}
    select
        {%- for metric in event_table.metrics %}
        {%- set time, edges = aliases[metric.at.name] ~ '__utc', ab_shrinkage._window_edges(metric) %}
        {%- set filters = (['shrinkage_role = ' ~ ab_shrinkage._quoted_text(metric.unit.name)] if has_roles else [])
            + ([metric.alias ~ '__passes_filter'] if metric.where else []) %}
        {%- set in_window = (filters + [
            time ~ ' >= ' ~ ab_shrinkage._edge_column(edges.start),
            time ~ ' < ' ~ (ab_shrinkage._edge_column(edges.end) if edges.end else input.as_of),
        ]) | join(' and ') %}
        {%- set before_exposure = (filters + [
            time ~ ' >= ' ~ ab_shrinkage._edge_column(edges.covariate_start),
            time ~ ' < exposed_at',
        ]) | join(' and ') %}
        {%- for variable in metric.variables.values() %}
        {%- set amount = aliases[variable.column.name] ~ '__number' if variable.column else 1 %}
        {%- set counted = 'case when ' ~ (before_exposure if variable.is_covariate else in_window) ~ ' then ' ~ amount ~ ' end' %}
        {%- set total = metric.type.over_events.format(counted) %}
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
        {%- endfor %}
        entered.experiment_id,
        entered.unit_id
    from {{ units }} as entered
    inner join {{ events }} as events
        on {{ ab_shrinkage._is_same_id(dict(input.unit, sql='entered.unit_id'), event_unit) }}
    group by entered.experiment_id, entered.unit_id
{% endmacro %}

{# In days from the exposure. A metric with no window has no `end`, and one with no covariate no `covariate_start`. #}
{% macro _window_edges(metric) %}
    {% set start = metric.delay_days or 0 %}
    {{ return({
        'start': start,
        'end': start + metric.window_days if metric.window_days else none,
        'covariate_start': -metric.covariate_days if metric.covariate_days else none,
    }) }}
{% endmacro %}

{# The column that holds such an edge, as exposed_plus_7_days. #}
{% macro _edge_column(days) %}
    {% if not days %}
        {{ return('exposed_at') }}
    {% endif %}
    {% set count = modules.re.sub('\\W', '_', (days | abs | string).removesuffix('.0')) %}
    {{ return('exposed_' ~ ('plus_' if days > 0 else 'minus_') ~ count ~ '_days') }}
{% endmacro %}

{# The columns in which one null, in the window, leaves the unit's value unknown. #}
{% macro _nullable_amounts(metric) %}
    {{ return(metric.variables.values() | rejectattr('null_is_zero') | map(attribute='column') | select | list) }}
{% endmacro %}
