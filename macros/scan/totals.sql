{# The columns of stg_shrinkage__totals, with their types. models/staging/_staging.yml says what they mean. #}
{% macro _total_columns() %}
    {{ return({
        'input_name': 'text', 'experiment_id': 'text', 'metric': 'text', 'dimension': 'text',
        'first_part': 'text', 'second_part': 'text', 'third_part': 'text', 'arm': 'text', 'exclusion': 'text',
        'phase': 'bigint', 'stratum': 'text',
        'is_named_control': 'boolean', 'scale': 'text', 'better': 'text', 'is_rate': 'boolean', 'is_proportion': 'boolean',
        'adds_up_to_whole_test': 'boolean', 'has_margins': 'boolean', 'top_segments': 'bigint',
        'is_ordered': 'boolean', 'bucket_number': 'bigint',
        'first_part_ranked_by': 'text', 'second_part_ranked_by': 'text', 'third_part_ranked_by': 'text',
        'tally': 'text', 'tallied_day': 'text', 'tallied_name': 'text', 'tallied': 'double',
        'filtered_events': 'double', 'events_without_id': 'double', 'events_with_rounded_id': 'double', 'has_end': 'boolean',
        'first_seen_at': 'time', 'last_seen_at': 'time', 'as_of': 'time',
        'enrolled': 'double', 'assigned': 'double', 'units': 'double', 'observations': 'double',
        'observations_with_per': 'double', 'nonzero_units': 'double', 'capped_units': 'double',
        'open_units': 'double', 'cut_units': 'double', 'dropped_units': 'double', 'null_units': 'double',
        'repeated_units': 'double', 'undated_units': 'double', 'joined_events': 'double',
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
    {% for metric in input.metrics %}
        {% do totals.extend(ab_shrinkage._metric_counts(metric) + ab_shrinkage._metric_sums(metric)) %}
        {% if not input.cluster %}
            {% do totals.extend(ab_shrinkage._co_moments(metric, metric.variables | list, metric.variables.value.is_binary)) %}
            {% do totals.extend(ab_shrinkage._count_denominators(metric)) %}
        {% endif %}
    {% endfor %}
    {{ return(totals) }}
{% endmacro %}

{% macro _metric_counts(metric) %}
    {% set value = metric.variables.value %}
    {% set conditions = dict(
        ([('open_units', metric.alias ~ '__is_open'), ('cut_units', metric.alias ~ '__is_cut')] if metric.window_days else [])
        + ([('dropped_units' if metric.missing == 'drop' else 'null_units', metric.alias ~ '__is_null')] if metric.can_be_null else [])
        + ([('undated_units', metric.alias ~ '__undated_events > 0')] if metric.at else [])
        + ([('nonzero_units', value.checked ~ ' <> 0'), ('capped_units', value.counted ~ ' < ' ~ value.checked)] if metric.cap else [])
    ) %}
    {% set counts = [ab_shrinkage._scan_total('units', metric, 'count(' ~ value.counted ~ ')')] %}
    {% for name, condition in conditions.items() %}
        {% do counts.append(ab_shrinkage._scan_total(name, metric, 'count(case when ' ~ condition ~ ' then 1 end)')) %}
    {% endfor %}
    {% if metric.at %}
        {% do counts.append(ab_shrinkage._scan_total('joined_events', metric, 'sum(' ~ metric.alias ~ '__joined_events)')) %}
    {% endif %}
    {{ return(counts) }}
{% endmacro %}

{# A user with no orders says nothing about revenue per order. #}
{% macro _count_denominators(metric) %}
    {% set total = ab_shrinkage._scan_total('observations_with_per', metric, 'count(nullif(' ~ metric.alias ~ '__per, 0))', merge=none) %}
    {{ return([total] if metric.type.has_denominator else []) }}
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

{# The place of a total's bucket among its dimension's edges. #}
{% macro _number_of_bucket(input) %}
    {% set cases = [] %}
    {% for dimension in input.dimensions if dimension.parts | length == 1 and (dimension.parts | first).edges %}
        {% for label in (dimension.parts | first).edges.labels %}
            {% do cases.append('when dimension = ' ~ ab_shrinkage._quoted_text(dimension.name)
                ~ ' and first_part = ' ~ ab_shrinkage._quoted_text(label) ~ ' then ' ~ loop.index) %}
        {% endfor %}
    {% endfor %}
    {{ return(ab_shrinkage._cast_to('bigint', 'case ' ~ cases | join(' ') ~ ' end' if cases else 'null')) }}
{% endmacro %}

{# From a column for each metric's totals, to a row. A total that was not taken is null. #}
{% macro _one_row_per_metric(input, totals, source, metrics, dimensions) %}
    {%- set types = ab_shrinkage._dialect().types %}
    {%- set quoted_names = {} %}
    {%- for metric in input.metrics %}
        {%- do quoted_names.update({metric.name: ab_shrinkage._quoted_text(metric.name)}) %}
    {%- endfor %}
    {%- set written_here = {
        'input_name': ab_shrinkage._cast_to('text', ab_shrinkage._quoted_text(input.name)),
        'arm': 'arm_label',
        'is_named_control': ab_shrinkage._is_named_control(input, 'arm_label'),
        'bucket_number': ab_shrinkage._number_of_bucket(input),
    } %}
    {%- set passed_on = ['experiment_id', 'dimension', 'first_part', 'second_part', 'third_part', 'exclusion']
        + input.strata_keys | list + ab_shrinkage._metric_columns() | list + ab_shrinkage._dimension_columns() | list %}
    select
        {%- for name, type in ab_shrinkage._total_columns().items() %}
        {%- set taken = totals | selectattr('name', 'eq', name) | list %}
        {%- if name in written_here or name in passed_on %}
        {{ written_here[name] ~ ' as ' if name in written_here }}{{ name }}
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
