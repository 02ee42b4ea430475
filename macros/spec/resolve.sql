{#
    The spec of a `units` or `exposures` input: what was declared, with its tables and columns found in the
    warehouse, and a name for each column that the scan makes. The scan's steps only read it.

    exclusions    Each flag that a unit's row has, and the reason that it gives for leaving the unit out, first to last.
    strata_keys   The columns within which arms were drawn.
    unit_columns  What a unit's row carries to the totals, beside its metrics.
    counted_arm   The column that says which arm a unit counts in.

    A build takes short cuts that `unit_rows` cannot, because a view outlives the command that made it.
#}
{% macro _resolve_input(input, for_build=true) %}
    {% set tables = ab_shrinkage._find_tables(input) %}
    {% set table = tables[input.table | string] %}
    {% set columns = ab_shrinkage._find_input_columns(input, table) %}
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

    {% set lookups = ab_shrinkage._resolve_lookups(dimensions, tables, input) %}
    {% set marks_repeats = not is_log and columns.unit is not none
        and (not for_build or ab_shrinkage._may_repeat(table, input.where, columns.experiment, columns.unit, lookups)) %}
    {% set exclusions = dict(
        ([('is_outside_dates', 'outside_dates')] if is_log else [])
        + ([('has_no_id', 'null_ids')] if columns.unit or columns.cluster else [])
        + ([('is_not_yet_exposed', 'not_yet_exposed'), ('in_several_arms', 'several_arms')] if is_log else [])
        + ([('cluster_in_several_arms', 'several_arms')] if columns.cluster else [])
    ) %}
    {% set strata_keys = {} %}
    {% for key, is_used in {'phase': is_log, 'stratum': columns.strata}.items() if is_used %}
        {% do strata_keys.update({key: 'cluster_' ~ key if columns.cluster else key}) %}
    {% endfor %}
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
        'strata': columns.strata,
        'at': columns.at,
        'identity': ab_shrinkage._resolve_identity(input, tables) if input.identity else none,
        'dimensions': dimensions,
        'parts': parts,
        'metrics': metrics,
        'lookups': lookups,
        'event_tables': ab_shrinkage._resolve_event_tables(metrics, tables) if is_log else [],
        'skips_unchosen_metrics': for_build,
        'marks_repeats': marks_repeats,
        'exclusions': exclusions,
        'strata_keys': strata_keys,
        'has_arm_labels': has_arm_labels,
        'counted_arm': {'sql': 'cluster_arm' if columns.cluster else 'arm', 'family': 'label'} if has_arm_labels
            else dict(columns.arm, sql='arm'),
        'unit_columns': ['experiment_id', 'arm']
            + (['unit_id'] if columns.unit else [])
            + (['cluster_id', 'cluster_arm'] if columns.cluster else [])
            + (['exposed_at'] if is_log else [])
            + (['repeat_share'] if marks_repeats else [])
            + strata_keys.values() | list
            + exclusions | list
            + parts | map(attribute='raw.sql') | list,
    }) }}
{% endmacro %}

{# Each table that an input names, looked at once. The key is the name as it was declared. #}
{% macro _find_tables(input) %}
    {% set places = {input.place ~ '.table': input.table} %}
    {% if input.identity %}
        {% do places.update({input.identity.place ~ '.table': input.identity.table}) %}
    {% endif %}
    {% for dimension in input.dimensions %}
        {% for part in dimension.parts if part.lookup %}
            {% do places.update({part.place ~ '.' ~ part.lookup.key: part.lookup.table}) %}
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

{% macro _find_input_columns(input, table) %}
    {% set found = {} %}
    {% for key, name in input.columns.items() if name %}
        {% set place = input.place ~ '.' ~ key %}
        {% do found.update({key: ab_shrinkage._find_id_column(table, place, name) if key in ['unit', 'cluster']
            else ab_shrinkage._find_column(table, place, name, 'time' if key == 'at' else 'anything')}) %}
    {% endfor %}
    {{ return(dict(input.columns, **found)) }}
{% endmacro %}

{% macro _resolve_identity(input, tables) %}
    {% set table = tables[input.identity.table | string] %}
    {{ return({
        'table': table,
        'unit': ab_shrinkage._find_id_column(table, input.identity.place ~ '.table', input.columns.unit),
        'other': ab_shrinkage._find_id_column(table, input.identity.place ~ '.other', input.identity.other),
    }) }}
{% endmacro %}

{# Whether a table whose id column has this name joins through the identity map. #}
{% macro _is_linked(input, unit_name) %}
    {{ return(input.identity is not none and ab_shrinkage._loose_matches(unit_name, [input.identity.other]) | length > 0) }}
{% endmacro %}

{# Repeats are rare, and marking them slows every row, so a build first asks whether there are any. #}
{% macro _may_repeat(table, condition, experiment, unit, lookups) %}
    {% if not execute or flags.WHICH not in ['run', 'build'] %}
        {{ return(true) }}
    {% endif %}
    {% set query %}
        with ids as (
            select
                {{ ab_shrinkage._as_label(experiment) ~ ' as experiment_id,' if experiment }}
                {{ ab_shrinkage._unit_table_id(unit, lookups) }} as unit_id
            {{ ab_shrinkage._from_where(table, condition) }}
        ),
        identified as (select * from ids where unit_id is not null)
        {{ ab_shrinkage._dialect().count_repeats.format(source='identified', keys='experiment_id, unit_id' if experiment else 'unit_id') }}
    {% endset %}
    {{ return(run_query(query) | first | first > 0) }}
{% endmacro %}
