-- One row per experiment, metric, dimension, bucket of segments and arm: how many were randomised to it, and how many should be.
with cells as (
    select * from {{ ref('int_shrinkage__assignments') }}
    where dimension <> '' and assigned > 0
),

arm_shares as (
    select
        experiment_id,
        metric,
        dimension,
        stratum,
        arm_key,
        sum(assigned) / sum(sum(assigned)) over (partition by experiment_id, metric, dimension, stratum) as share,
        sum(sum(assigned)) over (partition by experiment_id, metric, dimension, arm_key)
        / sum(sum(assigned)) over (partition by experiment_id, metric, dimension) as overall_share
    from cells
    group by experiment_id, metric, dimension, stratum, arm_key
),

dimensions as (
    select
        experiment_id,
        metric,
        dimension,
        min(overall_share) as least_share
    from arm_shares
    group by experiment_id, metric, dimension
),

-- Segments that expect under 5 in an arm share one bucket: the chi-square does not hold for them.
bucketed as (
    select
        cells.*,
        case
            when
                dimensions.least_share
                * sum(cells.assigned) over (partition by cells.experiment_id, cells.metric, cells.dimension, cells.segment) >= 5
                then cells.segment
            else ''
        end as bucket
    from cells
    inner join dimensions
        on cells.experiment_id = dimensions.experiment_id and cells.metric = dimensions.metric and cells.dimension = dimensions.dimension
)

-- Each segment should have the shares of its whole dimension, stratum by stratum.
select  -- noqa: LT09
    bucketed.input_name, bucketed.experiment_id, bucketed.metric, bucketed.is_fullest,
    bucketed.dimension,
    bucketed.bucket,
    arm_shares.arm_key,
    sum(case when bucketed.arm_key = arm_shares.arm_key then bucketed.assigned else 0 end) as observed,
    sum(bucketed.assigned * arm_shares.share) as expected,
    sum(case when bucketed.arm_key = arm_shares.arm_key then bucketed.enrolled else 0 end) as enrolled,
    'dimension' as shares_from
from bucketed
inner join arm_shares
    on
        bucketed.experiment_id = arm_shares.experiment_id
        and bucketed.metric = arm_shares.metric
        and bucketed.dimension = arm_shares.dimension
        and bucketed.stratum = arm_shares.stratum
group by
    bucketed.input_name, bucketed.experiment_id, bucketed.metric, bucketed.is_fullest, bucketed.dimension, bucketed.bucket,
    arm_shares.arm_key
