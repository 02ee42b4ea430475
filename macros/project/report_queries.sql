{# What the report reads of pools, segments and splits. Only what it will show leaves the warehouse. #}

{# Pools get their segments shown until `most_segments` is reached: those that matter first, then the decision's own. #}
{% macro _select_report_pools(is_chosen, most_segments) %}
    with counted as (
        select
            experiment_id,
            metric,
            arm,
            dimension,
            count(*) as all_segments,
            count(case when is_harmed then 1 end) as harmed_segments,
            count(case when is_outlier and is_trusted then 1 end) as outliers,
            count(case when is_trusted then 1 end) > 0 as is_trusted,
            count(case when not is_declared then 1 end) > 0 as is_undeclared
        from {{ ab_shrinkage._built_table('shrinkage__segments') }}
        where {{ is_chosen }}
        group by experiment_id, metric, arm, dimension
    ),

    weighed as (
        select
            counted.*,
            pools.difference,
            pools.pooled_effect,
            pools.q,
            pools.q_df,
            pools.q_p_value,
            pools.status,
            pools.difference = 'real' or counted.harmed_segments + counted.outliers > 0 as matters,
            coalesce(counted.metric = decisions.primary_metric and counted.arm = decisions.arm, false) as is_primary
        from counted
        inner join {{ ab_shrinkage._built_table('shrinkage__pools') }} as pools
            on
                counted.experiment_id = pools.experiment_id
                and counted.metric = pools.metric
                and counted.arm = pools.arm
                and counted.dimension = pools.dimension
        inner join {{ ab_shrinkage._built_table('shrinkage__decisions') }} as decisions on counted.experiment_id = decisions.experiment_id
    )

    select
        *,
        status <> 'too_many_segments' and sum(case when status <> 'too_many_segments' then all_segments end) over (
            order by matters desc, is_primary desc, all_segments asc, experiment_id asc, metric asc, arm asc, dimension asc
            rows between unbounded preceding and current row
        ) <= {{ most_segments }} as is_shown
    from weighed
{% endmacro %}

{# A pool that is not shown still names its worst harm. #}
{% macro _select_report_segments(is_chosen, most_segments) %}
    with pools as ({{ ab_shrinkage._select_report_pools(is_chosen, most_segments) }}),

    ranked as (
        select
            segments.*,
            pools.is_shown,
            row_number() over (
                partition by segments.experiment_id, segments.metric, segments.arm, segments.dimension, segments.is_harmed
                order by abs(segments.raw_effect) desc nulls first, segments.segment asc
            ) as harm_place
        from {{ ab_shrinkage._built_table('shrinkage__segments') }} as segments
        inner join pools
            on
                segments.experiment_id = pools.experiment_id
                and segments.metric = pools.metric
                and segments.arm = pools.arm
                and segments.dimension = pools.dimension
        where pools.is_shown or segments.is_harmed
    )

    select
        experiment_id, metric, arm, dimension, segment, label, position, control_units + variant_units as units, control_mean,
        raw_effect, raw_se, raw_low, raw_high, relative_lift, raw_rank, model_se, shrunk_effect, shrunk_low, shrunk_high, shrunk_rank,
        verdict, is_harmed, harm_place, is_outlier, scale, better, is_rate, status
    from ranked
    where is_shown or harm_place = 1
{% endmacro %}

{# Each arm's observed and intended share, in the phase or segment where a mismatch is largest. #}
{% macro _select_report_mismatches(is_chosen) %}
    with mismatches as (
        select * from {{ ab_shrinkage._built_table('int_shrinkage__balance') }}
        where is_mismatch and {{ is_chosen }}
    ),

    shares as (
        {%- set bucket = 'partition by splits.experiment_id, splits.metric, splits.dimension, splits.bucket' %}
        select
            splits.experiment_id,
            splits.metric,
            splits.dimension,
            splits.bucket,
            splits.arm_key,
            mismatches.shares_from,
            splits.observed / nullif(sum(splits.observed) over ({{ bucket }}), 0) as observed_share,
            splits.expected / nullif(sum(splits.expected) over ({{ bucket }}), 0) as intended_share,
            sum(power(splits.observed - splits.expected, 2) / greatest(splits.expected, 5)) over ({{ bucket }}) as misfit
        from {{ ab_shrinkage._built_table('int_shrinkage__splits') }} as splits
        inner join mismatches
            on splits.experiment_id = mismatches.experiment_id and splits.metric = mismatches.metric and splits.dimension = mismatches.dimension
    ),

    ranked as (
        select
            *,
            dense_rank() over (partition by experiment_id, metric, dimension order by misfit desc nulls last, bucket asc) as place,
            min(bucket) over (partition by experiment_id, metric, dimension)
            <> max(bucket) over (partition by experiment_id, metric, dimension) as has_buckets
        from shares
    )

    select * from ranked
    where place = 1 and observed_share is not null
{% endmacro %}
