{# The columns of stg_shrinkage__totals, with their types. models/staging/_staging.yml says what they mean. #}
{% macro _total_columns() %}
    {{ return({
        'input_name': 'text', 'experiment_id': 'text', 'metric': 'text', 'dimension': 'text',
        'first_part': 'text', 'second_part': 'text', 'third_part': 'text', 'arm': 'text', 'exclusion': 'text',
        'is_named_control': 'boolean', 'scale': 'text', 'better': 'text', 'is_rate': 'boolean', 'is_proportion': 'boolean',
        'adds_up_to_whole_test': 'boolean', 'has_margins': 'boolean', 'top_segments': 'bigint',
        'first_part_ranked_by': 'text', 'second_part_ranked_by': 'text', 'third_part_ranked_by': 'text',
        'enrolled': 'double', 'assigned': 'double', 'units': 'double', 'observations': 'double',
        'open_units': 'double', 'dropped_units': 'double', 'null_units': 'double',
        'repeated_units': 'double', 'undated_units': 'double',
        'first_seen_day': 'double', 'last_seen_day': 'double',
        'sum_value': 'double', 'sum_per': 'double', 'sum_covariate': 'double', 'sum_covariate_per': 'double',
        'centre': 'double',
        'value_by_value': 'double', 'value_by_per': 'double', 'value_by_covariate': 'double', 'value_by_covariate_per': 'double',
        'per_by_per': 'double', 'per_by_covariate': 'double', 'per_by_covariate_per': 'double',
        'covariate_by_covariate': 'double', 'covariate_by_covariate_per': 'double',
        'covariate_per_by_covariate_per': 'double',
    }) }}
{% endmacro %}

{#
    One aggregate of the scan. `name` is the column of stg_shrinkage__totals that it fills, for `metric` or, if that
    is none, for all. `merge` adds such totals up further.
#}
{% macro _scan_total(name, metric, sql, merge='sum({0})') %}
    {{ return({
        'name': name,
        'metric': metric.name if metric else none,
        'alias': metric.alias ~ '__' ~ name if metric else name,
        'sql': sql,
        'merge': merge,
    }) }}
{% endmacro %}

{# The aggregates over units. Each costs time on every row, so only those that can vary are listed. #}
{% macro _unit_totals(input) %}
    {% set totals = [ab_shrinkage._scan_total('enrolled', none, 'count(*)')] %}
    {% if input.marks_repeats %}
        {% do totals.append(ab_shrinkage._scan_total('repeated_units', none, 'sum(repeat_share)')) %}
    {% endif %}
    {% if input.at %}
        {% do totals.append(ab_shrinkage._scan_total('first_seen_day', none, ab_shrinkage._day_number('min(exposed_at)'), 'min({0})')) %}
        {% do totals.append(ab_shrinkage._scan_total('last_seen_day', none, ab_shrinkage._day_number('max(last_seen_at)'), 'max({0})')) %}
    {% endif %}
    {% for metric in input.metrics %}
        {% do totals.extend(ab_shrinkage._metric_counts(metric) + ab_shrinkage._metric_sums(metric)) %}
        {% if not input.cluster %}
            {% do totals.extend(ab_shrinkage._co_moments(metric, metric.variables | list, metric.variables.value.is_binary)) %}
        {% endif %}
    {% endfor %}
    {{ return(totals) }}
{% endmacro %}

{% macro _metric_counts(metric) %}
    {% set conditions = dict(
        ([('open_units', metric.alias ~ '__is_open')] if metric.window_days else [])
        + ([('dropped_units' if metric.missing == 'drop' else 'null_units', metric.alias ~ '__is_null')] if metric.can_be_null else [])
        + ([('undated_units', metric.alias ~ '__undated_events > 0')] if metric.at else [])
    ) %}
    {% set counts = [ab_shrinkage._scan_total('units', metric, 'count(' ~ metric.variables.value.counted ~ ')')] %}
    {% for name, condition in conditions.items() %}
        {% do counts.append(ab_shrinkage._scan_total(name, metric, 'count(case when ' ~ condition ~ ' then 1 end)')) %}
    {% endfor %}
    {{ return(counts) }}
{% endmacro %}

{% macro _metric_sums(metric) %}
    {% set sums = [] %}
    {% for variable in metric.variables.values() %}
        {% set add_up = 'sum({0})' if variable.is_binary else ab_shrinkage._dialect().exact_sum %}
        {% do sums.append(ab_shrinkage._scan_total('sum_' ~ variable.name, metric, add_up.format(variable.counted), add_up)) %}
    {% endfor %}
    {{ return(sums) }}
{% endmacro %}

{# For each pair of the named variables, the sum of the products of their deviations from their means. #}
{% macro _co_moments(metric, variable_names, value_is_binary=false) %}
    {% set co_moments, earlier_names = [], [] %}
    {% for name in variable_names %}
        {% do earlier_names.append(name) %}
        {% for earlier_name in earlier_names %}
            {% set column, earlier = metric.alias ~ '__' ~ name, metric.alias ~ '__' ~ earlier_name %}
            {% if name == 'value' and value_is_binary %}
                {% set sql = 'sum({0}) * (1 - sum({0}) / nullif(count({0}), 0))'.format(column) %}
            {% elif name == earlier_name %}
                {% set sql = 'count({0}) * var_pop({0})'.format(column) %}
            {% else %}
                {% set sql = 'count({0}) * covar_pop({0}, {1})'.format(earlier, column) %}
            {% endif %}
            {% do co_moments.append(ab_shrinkage._scan_total(earlier_name ~ '_by_' ~ name, metric, sql, merge=none)) %}
        {% endfor %}
    {% endfor %}
    {{ return(co_moments) }}
{% endmacro %}

{#
    Totals by each dimension in turn, and by cluster if there are any. Any one dimension adds up to the whole test,
    so that is totalled only where there is no dimension, or where clusters span segments.
#}
{% macro _total_by_dimension(input, totals, source) %}
    {%- set whole_test = [{'name': '', 'parts': []}] if input.cluster or not input.dimensions else [] %}
    {%- set dimensions = input.dimensions + whole_test %}
    {%- if dimensions | length > 1 and ab_shrinkage._dialect().uses_grouping_sets %}
    {{- ab_shrinkage._group_by_dimensions(input, dimensions, totals, source) }}
    {%- else %}
    {%- for dimension in dimensions %}
    {{- '    union all' if not loop.first }}
    {{- ab_shrinkage._group_by_dimensions(input, [dimension], totals, source) }}
    {%- endfor %}
    {%- endif %}
{%- endmacro %}

{% macro _group_by_dimensions(input, dimensions, totals, source) %}
    {#- Keys are few and plain: a constant costs time, and Postgres takes a case on an id to have a value per id. #}
    {%- set keys = (['experiment_id'] if input.experiment else []) + [input.counted_arm.sql] + input.exclusions | list
        + (['cluster_id'] if input.cluster else []) %}
    {%- set groupings = [] %}
    {%- for dimension in dimensions %}
        {%- do groupings.append({
            'name': dimension.name, 'columns': dimension.parts | map(attribute='label' if input.cluster else 'raw') | list
        }) %}
    {%- endfor %}
    select
        {{ 'experiment_id' if input.experiment else ab_shrinkage._experiment_label(input) ~ ' as experiment_id' }},
        {{- ab_shrinkage._segment_columns(groupings) }}
        {{ ab_shrinkage._as_label(input.counted_arm) }} as arm_label,
        {{ ab_shrinkage._exclusion_reason(input) }} as exclusion,
        {%- if input.cluster %}
        cluster_id,
        {%- endif %}
        {%- for total in totals %}
        {{ total.sql }} as {{ total.alias }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ source }}
    {%- if groupings | length > 1 %}
    group by grouping sets (
        {%- for grouping in groupings %}
        ({{ (keys + grouping.columns | map(attribute='sql') | list) | join(', ') }}){{ ',' if not loop.last }}
        {%- endfor %}
    )
    {%- else %}
    group by {{ (keys + (groupings | first).columns | map(attribute='sql') | list) | join(', ') }}
    {%- endif %}
{% endmacro %}

{# The items of a select list that say which dimension a total is of, and the label of each of its parts. #}
{% macro _segment_columns(groupings) %}
    {%- set names = [] %}
    {%- for grouping in groupings %}
        {%- do names.append((grouping, ab_shrinkage._quoted_text(grouping.name))) %}
    {%- endfor %}
        {{ ab_shrinkage._choose_by_grouping(names, groupings) }} as dimension,
    {%- for name in ['first_part', 'second_part', 'third_part'] %}
        {%- set position, labels = loop.index0, [] %}
        {%- for grouping in groupings if grouping.columns | length > position %}
            {%- do labels.append((grouping, ab_shrinkage._as_segment(grouping.columns[position]))) %}
        {%- endfor %}
        {{ ab_shrinkage._choose_by_grouping(labels, groupings) }} as {{ name }},
    {%- endfor %}
{%- endmacro %}

{# `choices` pairs some of the groupings with text for their rows. The whole test, which has no columns, comes last. #}
{% macro _choose_by_grouping(choices, groupings) -%}
    {%- if not choices -%}
        {{ ab_shrinkage._cast_to('text', 'null') }}
    {%- elif groupings | length == 1 -%}
        {{ choices | first | last }}
    {%- else -%}
        case
            {%- for grouping, sql in choices %}
            {{ 'when grouping(' ~ (grouping.columns | first).sql ~ ') = 0 then' if grouping.columns else 'else' }} {{ sql }}
            {%- endfor %}
        end
    {%- endif -%}
{%- endmacro %}

{# From a column for each metric's totals, to a row. A total that was not taken is null. #}
{% macro _one_row_per_metric(input, totals, source, metrics, dimensions) %}
    {%- set types = ab_shrinkage._dialect().types %}
    {%- set quoted_names = {} %}
    {%- for metric in input.metrics %}
        {%- do quoted_names.update({metric.name: ab_shrinkage._quoted_text(metric.name)}) %}
    {%- endfor %}
    {%- set renamed = {
        'input_name': ab_shrinkage._cast_to('text', ab_shrinkage._quoted_text(input.name)),
        'arm': 'arm_label',
        'is_named_control': ab_shrinkage._is_named_control(input, 'arm_label'),
    } %}
    select
        {%- for name, type in ab_shrinkage._total_columns().items() %}
        {%- set taken = totals | selectattr('name', 'eq', name) | list %}
        {%- if type != 'double' %}
        {{ renamed[name] ~ ' as ' if name in renamed }}{{ name }}
        {%- elif taken | selectattr('metric') | list and input.metrics | length > 1 %}
        case metric
            {%- for total in taken %}
            when {{ quoted_names[total.metric] }} then cast({{ total.alias }} as {{ types[type] }})
            {%- endfor %}
        end as {{ name }}
        {%- else %}
        cast({{ (taken | first).alias if taken else 'null' }} as {{ types[type] }}) as {{ name }}
        {%- endif %}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ source }}
    cross join {{ metrics }}
    left join {{ dimensions }} on dimension = declared_dimension
{% endmacro %}
