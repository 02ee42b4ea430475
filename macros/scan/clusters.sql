{# With `cluster`, the sums of a cluster's units are one observation. #}

{#
    A cluster was randomised once, so its units count in one arm, however their rows spell it, and in one phase and
    stratum. In a log, units that are outside the dates or in a placeholder arm have no say in that.
#}
{% macro _judge_clusters(input, source) %}
    {%- set cluster = 'partition by experiment_id, cluster_id' ~ (', has_entered, is_planned' if input.at else '') %}
    select
        *,
        {%- if input.at %}
        min(phase) over ({{ cluster }}) as cluster_phase,
        {%- endif %}
        {%- if input.strata %}
        min({{ ab_shrinkage._by_code_point('stratum') }}) over ({{ cluster }}) as cluster_stratum,
        {%- endif %}
        case when arm is not null then min({{ ab_shrinkage._by_code_point('arm') }}) over ({{ cluster }}) end as cluster_arm,
        min(lower(arm)) over ({{ cluster }})
        <> max(lower(arm)) over ({{ cluster }}) as cluster_in_several_arms
    from {{ source }}
{% endmacro %}

{# `source` has a row for each cluster and segment. A metric's centre is its mean in that segment and arm. #}
{% macro _centre_clusters(input, source) %}
    {%- set segment_and_arm = 'partition by experiment_id, dimension, first_part, second_part, third_part, arm_label, exclusion' %}
    select
        *,
        {%- for metric in input.metrics %}
        coalesce(
            sum({{ metric.alias }}__sum_value) over ({{ segment_and_arm }})
            / nullif(sum({{ ab_shrinkage._cluster_sum(metric, 'per') }}) over ({{ segment_and_arm }}), 0),
            0
        ) as {{ metric.alias }}__centre,
        {%- endfor %}
        -- For the check on the split, a cluster counts in only one of the segments that it spans.
        row_number() over (
            partition by experiment_id, dimension, arm_label, exclusion, cluster_id
            order by
                {{ ab_shrinkage._by_code_point('first_part') }},
                {{ ab_shrinkage._by_code_point('second_part') }},
                {{ ab_shrinkage._by_code_point('third_part') }}
        ) = 1 as is_counted_here
    from {{ source }}
{% endmacro %}

{#
    Each cluster's variables. A cluster's value grows with its size, and taking that back out of large co-moments
    would cancel their digits. So the value here is only what the centre does not predict.
#}
{% macro _observe_clusters(input, source) %}
    select
        *
        {%- for metric in input.metrics %}
        {%- for name in ab_shrinkage._cluster_variables(metric) %},
        {%- if name == 'value' %}
        {{ metric.alias }}__sum_value - {{ metric.alias }}__centre * {{ ab_shrinkage._cluster_sum(metric, 'per') }}
        {{- ' as ' ~ metric.alias }}__value
        {%- else %}
        {{ ab_shrinkage._cast_to('double', ab_shrinkage._cluster_sum(metric, name)) }} as {{ metric.alias }}__{{ name }}
        {%- endif %}
        {%- endfor %}
        {%- endfor %}
    from {{ source }}
{% endmacro %}

{% macro _total_clusters(input, totals, source) %}
    {%- set keys = ['experiment_id', 'dimension', 'first_part', 'second_part', 'third_part', 'arm_label', 'exclusion']
        + input.strata_keys | list %}
    select
        {%- for key in keys %}
        {{ key }},
        {%- endfor %}
        {%- for total in totals %}
        {{ total.sql }} as {{ total.alias }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ source }}
    group by {{ keys | join(', ') }}
{% endmacro %}

{# The aggregates over clusters: the units' totals added up, and the co-moments of the clusters themselves. #}
{% macro _cluster_totals(input, unit_totals) %}
    {% set totals = [ab_shrinkage._scan_total('assigned', none, 'count(case when is_counted_here then 1 end)')] %}
    {% for total in unit_totals %}
        {% do totals.append(dict(total, sql=total.merge.format(total.alias))) %}
    {% endfor %}
    {% for metric in input.metrics %}
        {% do totals.append(ab_shrinkage._scan_total('observations', metric, 'count(' ~ metric.alias ~ '__value)')) %}
        {% do totals.extend(ab_shrinkage._count_denominators(metric)) %}
        {% do totals.append(ab_shrinkage._scan_total('centre', metric, 'max(' ~ metric.alias ~ '__centre)')) %}
        {% do totals.extend(ab_shrinkage._co_moments(metric, ab_shrinkage._cluster_variables(metric))) %}
    {% endfor %}
    {{ return(totals) }}
{% endmacro %}

{# Clusters differ in size, so even a mean has a denominator. #}
{% macro _cluster_variables(metric) %}
    {{ return(['value', 'per'] + (['covariate', 'covariate_per'] if metric.has_covariate else [])) }}
{% endmacro %}

{# A denominator that the metric lacks is the count of units. It is null, like the sums, where no unit was measured. #}
{% macro _cluster_sum(metric, variable_name) %}
    {% if variable_name in metric.variables %}
        {{ return(metric.alias ~ '__sum_' ~ variable_name) }}
    {% endif %}
    {{ return('nullif(' ~ metric.alias ~ '__units, 0)') }}
{% endmacro %}
