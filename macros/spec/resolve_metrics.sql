{#
    A metric's `variables` are those of value, per, covariate and covariate_per that it has. The scan reads each as
    `raw`, keeps it as `checked` where the unit can be measured, and totals it as `counted`, after any cap.
    On events, a variable with no `column` counts them.
#}
{% macro _resolve_metric(metric, table, input) %}
    {% set on_events = metric.table is not none %}
    {% set has_covariate_per = 'covariate_per' in metric.columns or (on_events and metric.has_covariate and metric.type.has_denominator) %}
    {% set keys = dict(
        [('value', 'column')]
        + ([('per', 'per')] if metric.type.has_denominator else [])
        + ([('covariate', 'column' if on_events else 'covariate')] if metric.has_covariate else [])
        + ([('covariate_per', 'per' if on_events else 'covariate_per')] if has_covariate_per else [])
    ) %}
    {% set null_is_zero = metric.type.is_rate or metric.missing == 'zero' %}
    {% set variables = {} %}
    {% for name, key in keys.items() %}
        {% set is_covariate = name in ['covariate', 'covariate_per'] %}
        {% do variables.update({name: {
            'name': name,
            'column': ab_shrinkage._find_column(table, metric.place ~ '.' ~ key, metric.columns[key], 'number')
                if key in metric.columns else none,
            'is_covariate': is_covariate,
            'is_binary': name == 'value' and metric.type.is_rate,
            'null_is_zero': null_is_zero or is_covariate,
            'raw': metric.alias ~ '__raw_' ~ name,
            'checked': metric.alias ~ ('__uncapped_' if metric.cap and not is_covariate else '__') ~ name,
            'counted': metric.alias ~ '__' ~ name,
        }}) %}
    {% endfor %}
    {% set unit_name = metric.columns.get('unit', input.columns.unit) %}
    {{ return(dict(
        metric,
        variables=variables,
        can_be_null=not null_is_zero,
        at=ab_shrinkage._find_column(table, metric.place ~ '.at', metric.columns.at, 'time') if on_events else none,
        unit=ab_shrinkage._find_id_column(table, metric.place ~ '.unit', unit_name) if on_events else none,
        is_linked=on_events and ab_shrinkage._is_linked(input, unit_name),
    )) }}
{% endmacro %}

{# The event tables, each with its metrics and the columns that they read, so that it is joined once. #}
{% macro _resolve_event_tables(metrics, tables) %}
    {% set metrics_by_join = {} %}
    {% for metric in metrics %}
        {% set join = metric.table ~ (' linked' if metric.is_linked else '') %}
        {% do metrics_by_join.update({join: metrics_by_join.get(join, []) + [metric]}) %}
    {% endfor %}
    {% set event_tables = [] %}
    {% for join, alias in ab_shrinkage._sql_aliases(metrics_by_join | list, 'events').items() %}
        {% set readers = metrics_by_join[join] %}
        {% set units, times, amounts = {}, {}, {} %}
        {% for metric in readers %}
            {% do units.update({metric.unit.name: metric.unit}) %}
            {% do times.update({metric.at.name: metric.at}) %}
            {% for variable in metric.variables.values() if variable.column %}
                {% do amounts.update({variable.column.name: variable.column}) %}
            {% endfor %}
        {% endfor %}
        {% do event_tables.append({
            'alias': alias,
            'table': tables[(readers | first).table | string],
            'is_linked': (readers | first).is_linked,
            'metrics': readers,
            'units': units.values() | list,
            'times': times.values() | list,
            'amounts': amounts.values() | list,
            'column_aliases': ab_shrinkage._sql_aliases(times | list + amounts | list, 'column'),
        }) %}
    {% endfor %}
    {{ return(event_tables) }}
{% endmacro %}
