-- One row per experiment, dimension, bucket of segments and arm: how many were randomised to it, and how many should be.
with assignments as (
    select * from {{ ref('int_shrinkage__assignments') }}
),

planned as (
    select * from {{ ref('stg_shrinkage__plan') }}
    where arm is not null
),

whole_tests as (
    select * from assignments
    where dimension = ''
),

-- A planned arm that got no units counts. One that the plan does not know has a finding of its own.
arms as (
    select
        planned.experiment_id,
        planned.share,
        coalesce(sum(whole_tests.assigned), 0) as observed,
        coalesce(sum(whole_tests.enrolled), 0) as enrolled
    from planned
    left join whole_tests on planned.experiment_id = whole_tests.experiment_id and planned.lower_arm = lower(whole_tests.arm)
    group by planned.experiment_id, planned.lower_arm, planned.share
    union all
    select
        whole_tests.experiment_id,
        null as share,
        whole_tests.assigned as observed,
        whole_tests.enrolled
    from whole_tests
    left join planned on whole_tests.experiment_id = planned.experiment_id
    where planned.experiment_id is null
),

cells as (
    select * from assignments
    where dimension <> '' and assigned > 0
),

arm_shares as (
    select
        experiment_id,
        dimension,
        lower(arm) as lower_arm,
        sum(assigned) / sum(sum(assigned)) over (partition by experiment_id, dimension) as share
    from cells
    group by experiment_id, dimension, lower(arm)
),

dimensions as (
    select
        experiment_id,
        dimension,
        min(share) as least_share
    from arm_shares
    group by experiment_id, dimension
),

-- Segments that expect under 5 in an arm share one bucket: the chi-square does not hold for them.
bucketed as (
    select
        cells.*,
        case
            when
                dimensions.least_share
                * sum(cells.assigned) over (partition by cells.experiment_id, cells.dimension, cells.segment) >= 5
                then cells.segment
            else ''
        end as bucket
    from cells
    inner join dimensions on cells.experiment_id = dimensions.experiment_id and cells.dimension = dimensions.dimension
)

-- The whole test should have the plan's shares, or else equal ones.
select
    experiment_id,
    '' as dimension,
    '' as bucket,
    observed,
    sum(observed) over (partition by experiment_id) * coalesce(share, 1)
    / sum(coalesce(share, 1)) over (partition by experiment_id) as expected,
    enrolled,
    share is not null as has_planned_share
from arms
where observed > 0 or coalesce(share, 1) > 0
union all
-- Each segment should have the shares of its whole dimension.
select
    bucketed.experiment_id,
    bucketed.dimension,
    bucketed.bucket,
    sum(case when lower(bucketed.arm) = arm_shares.lower_arm then bucketed.assigned else 0 end) as observed,
    sum(bucketed.assigned) * arm_shares.share as expected,
    sum(case when lower(bucketed.arm) = arm_shares.lower_arm then bucketed.enrolled else 0 end) as enrolled,
    false as has_planned_share
from bucketed
inner join arm_shares on bucketed.experiment_id = arm_shares.experiment_id and bucketed.dimension = arm_shares.dimension
group by bucketed.experiment_id, bucketed.dimension, bucketed.bucket, arm_shares.lower_arm, arm_shares.share
