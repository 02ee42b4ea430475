{#
    The spec of a `units` or `exposures` input: what was declared, with its tables and columns found in the
    warehouse, and a name for each column that the scan makes. The scan's steps only read it.

    exclusions    Each flag that a unit's row has, and the reason that it gives for leaving the unit out, first to last.
    unit_columns  What a unit's row carries to the totals, beside its metrics.
    counted_arm   The column that says which arm a unit counts in.
#}
{% macro _resolve_input(input, asks_for_repeats=true) %}
    {% set tables = ab_shrinkage._find_tables(input) %}
    {% set table = tables[input.table | string] %}
    {% set columns = {} %}
    {% for key, name in input.columns.items() %}
        {% set holds = 'time' if key == 'at' else 'anything' %}
        {% do columns.update({key: ab_shrinkage._find_column(table, input.place ~ '.' ~ key, name, holds) if name else none}) %}
    {% endfor %}
    {% set is_log = input.kind == 'exposures' %}

    {% set dimensions, parts, metrics = [], [], [] %}
    {% for dimension in input.dimensions %}
        {% set resolved = ab_shrinkage._resolve_dimension(dimension, table, tables) %}
        {% do dimensions.append(resolved) %}
        {% do parts.extend(resolved.parts) %}
    {% endfor %}
    {% for metric in input.metrics %}
        {% do metrics.append(ab_shrinkage._resolve_metric(metric, tables[metric.table | string] if is_log else table, input)) %}
    {% endfor %}

    {% set marks_repeats = not is_log and columns.unit is not none
        and (not asks_for_repeats or ab_shrinkage._may_repeat(table, input.where, columns.experiment, columns.unit)) %}
    {% set exclusions = dict(
        ([('has_no_id', 'null_ids')] if columns.unit or columns.cluster else [])
        + ([('is_not_yet_exposed', 'not_yet_exposed'), ('in_several_arms', 'several_arms')] if is_log else [])
        + ([('cluster_in_several_arms', 'several_arms')] if columns.cluster else [])
    ) %}
    {# Tidying labels is slow, so it waits for the totals unless a unit's arm must be compared before. #}
    {% set has_arm_labels = is_log or columns.cluster is not none %}

    {{ return({
        'name': input.name,
        'alias': input.alias,
        'kind': input.kind,
        'table': table,
        'where': input.where,
        'control_labels': input.control_labels,
        'as_of': ab_shrinkage._time_literal(input.as_of or ab_shrinkage._build_time()),
        'experiment': columns.experiment,
        'unit': columns.unit,
        'arm': columns.arm,
        'cluster': columns.cluster,
        'at': columns.at,
        'dimensions': dimensions,
        'parts': parts,
        'metrics': metrics,
        'histories': ab_shrinkage._resolve_histories(parts, tables, input),
        'event_tables': ab_shrinkage._resolve_event_tables(metrics, tables) if is_log else [],
        'marks_repeats': marks_repeats,
        'exclusions': exclusions,
        'has_arm_labels': has_arm_labels,
        'counted_arm': {'sql': 'cluster_arm' if columns.cluster else 'arm', 'family': 'label'} if has_arm_labels
            else dict(columns.arm, sql='arm'),
        'unit_columns': ['experiment_id', 'arm']
            + (['unit_id'] if columns.unit else [])
            + (['cluster_id', 'cluster_arm'] if columns.cluster else [])
            + (['exposed_at', 'last_seen_at'] if is_log else [])
            + (['repeat_share'] if marks_repeats else [])
            + exclusions | list
            + parts | map(attribute='raw.sql') | list,
    }) }}
{% endmacro %}

{# Each table that an input names, looked at once. The key is the name as it was declared. #}
{% macro _find_tables(input) %}
    {% set places = {input.place ~ '.table': input.table} %}
    {% for dimension in input.dimensions %}
        {% for part in dimension.parts if part.history %}
            {% do places.update({part.place ~ '.history': part.history.table}) %}
        {% endfor %}
    {% endfor %}
    {% for metric in input.metrics if metric.table is not none %}
        {% do places.update({metric.place ~ '.table': metric.table}) %}
    {% endfor %}
    {% set tables = {} %}
    {% for place, name in places.items() if name | string not in tables %}
        {% do tables.update({name | string: ab_shrinkage._find_table(place, name)}) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}

{# A part's `column` is the user's. The scan carries it as `raw`, and as `label` once it is tidied. #}
{% macro _resolve_dimension(dimension, input_table, tables) %}
    {% set parts = [] %}
    {% for part in dimension.parts %}
        {% set table = tables[part.history.table | string] if part.history else input_table %}
        {% set column = ab_shrinkage._find_column(table, part.place, part.column) %}
        {% do parts.append(dict(
            part,
            column=column,
            raw=dict(column, sql=part.alias ~ '__raw'),
            label={'sql': part.alias ~ '__label', 'family': 'label'},
        )) %}
    {% endfor %}
    {{ return(dict(dimension, parts=parts)) }}
{% endmacro %}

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
            'checked': metric.alias ~ ('__uncapped_' if name == 'value' and metric.cap else '__') ~ name,
            'counted': metric.alias ~ '__' ~ name,
        }}) %}
    {% endfor %}
    {{ return(dict(
        metric,
        variables=variables,
        can_be_null=not null_is_zero,
        at=ab_shrinkage._find_column(table, metric.place ~ '.at', metric.columns.at, 'time') if on_events else none,
        unit=ab_shrinkage._find_column(table, metric.place ~ '.unit', metric.columns.get('unit', input.columns.unit))
            if on_events else none,
    )) }}
{% endmacro %}

{# The snapshots that dimensions are read from. Parts that read one in the same way share a join. #}
{% macro _resolve_histories(parts, tables, input) %}
    {% set parts_by_history = {} %}
    {% for part in parts if part.history %}
        {% set key = part.history | string %}
        {% do parts_by_history.update({key: parts_by_history.get(key, []) + [part]}) %}
    {% endfor %}
    {% set aliases = ab_shrinkage._sql_aliases(parts_by_history.values() | map('first') | map(attribute='alias') | list, 'dimension') %}
    {% set histories = [] %}
    {% for readers in parts_by_history.values() %}
        {% set reader = readers | first %}
        {% set table = tables[reader.history.table | string] %}
        {% do histories.append({
            'alias': aliases[reader.alias],
            'table': table,
            'unit': ab_shrinkage._find_column(table, reader.place ~ '.unit', reader.history.unit or input.columns.unit),
            'valid_from': ab_shrinkage._find_column(table, reader.place ~ '.valid_from', reader.history.valid_from, 'time'),
            'valid_to': ab_shrinkage._find_column(table, reader.place ~ '.valid_to', reader.history.valid_to, 'time'),
            'parts': readers,
        }) %}
    {% endfor %}
    {{ return(histories) }}
{% endmacro %}

{# The event tables, each with its metrics and the columns that they read, so that it is read once. #}
{% macro _resolve_event_tables(metrics, tables) %}
    {% set names = metrics | map(attribute='table') | map('string') | unique(case_sensitive=true) | list %}
    {% set event_tables = [] %}
    {% for name, alias in ab_shrinkage._sql_aliases(names, 'events').items() %}
        {% set readers, units, times, amounts = [], {}, {}, {} %}
        {% for metric in metrics if metric.table | string == name %}
            {% do readers.append(metric) %}
            {% do units.update({metric.unit.name: metric.unit}) %}
            {% do times.update({metric.at.name: metric.at}) %}
            {% for variable in metric.variables.values() if variable.column %}
                {% do amounts.update({variable.column.name: variable.column}) %}
            {% endfor %}
        {% endfor %}
        {% do event_tables.append({
            'alias': alias,
            'table': tables[name],
            'metrics': readers,
            'units': units.values() | list,
            'times': times.values() | list,
            'amounts': amounts.values() | list,
            'column_aliases': ab_shrinkage._sql_aliases(times | list + amounts | list, 'column'),
        }) %}
    {% endfor %}
    {{ return(event_tables) }}
{% endmacro %}

{# Repeats are rare, and marking them slows every row, so a build first asks whether there are any. #}
{% macro _may_repeat(table, condition, experiment, unit) %}
    {% if not execute or flags.WHICH not in ['run', 'build'] %}
        {{ return(true) }}
    {% endif %}
    {% set query %}
        with ids as (
            select
                {{ ab_shrinkage._as_label(experiment) ~ ' as experiment_id,' if experiment }}
                {{ ab_shrinkage._as_id(unit) }} as unit_id
            {{ ab_shrinkage._from_where(table, condition) }}
        ),
        identified as (select * from ids where unit_id is not null)
        {{ ab_shrinkage._dialect().count_repeats.format(source='identified', keys='experiment_id, unit_id' if experiment else 'unit_id') }}
    {% endset %}
    {{ return(run_query(query) | first | first > 0) }}
{% endmacro %}
