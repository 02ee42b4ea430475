-- One row per experiment, metric, dimension, bucket and arm: how many were randomised to it, and how many should be.
with assignments as (
    select * from {{ ref('int_shrinkage__assignments') }}
),

planned as (
    select * from {{ ref('stg_shrinkage__phases') }}
),

whole_tests as (
    select
        input_name,
        experiment_id,
        metric,
        is_fullest,
        has_strata,
        phase is not null as knows_phase,
        coalesce(phase, 1) as phase,
        lower(min(arm)) as lower_arm,
        sum(assigned) as assigned,
        sum(enrolled) as enrolled
    from assignments
    where dimension = ''
    group by input_name, experiment_id, metric, is_fullest, has_strata, phase, arm_key
),

phases as (
    select distinct  -- noqa: LT09
        input_name, experiment_id, metric, is_fullest, has_strata, knows_phase, phase
    from whole_tests
),

-- A planned arm that got no units counts. One that the plan does not know has a finding of its own.
-- Strata can have any shares, so with them only declared ones are tested. A ramp's cannot be without its phases.
arms as (
    select  -- noqa: LT09
        phases.input_name, phases.experiment_id, phases.metric, phases.is_fullest, phases.phase,
        planned.lower_arm,
        planned.share,
        planned.has_shares,
        coalesce(whole_tests.assigned, 0) as observed,
        coalesce(whole_tests.enrolled, 0) as enrolled
    from phases
    inner join planned on phases.experiment_id = planned.experiment_id and phases.phase = planned.phase
    left join whole_tests
        on
            phases.experiment_id = whole_tests.experiment_id
            and phases.metric = whole_tests.metric
            and phases.phase = whole_tests.phase
            and planned.lower_arm = whole_tests.lower_arm
    where (planned.has_shares or not phases.has_strata) and (phases.knows_phase or not planned.is_ramped)
    union all
    select  -- noqa: LT09
        whole_tests.input_name, whole_tests.experiment_id, whole_tests.metric, whole_tests.is_fullest, whole_tests.phase,
        whole_tests.lower_arm,
        1 as share,
        false as has_shares,
        whole_tests.assigned as observed,
        whole_tests.enrolled
    from whole_tests
    left join planned on whole_tests.experiment_id = planned.experiment_id
    where planned.experiment_id is null and not whole_tests.has_strata
),

cells as (
    select * from assignments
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

-- Each phase of the whole test should have the plan's shares, or else equal ones.
select  -- noqa: LT09
    input_name, experiment_id, metric, is_fullest,
    '' as dimension,
    {{ ab_shrinkage._cast_to('text', 'phase') }} as bucket,
    lower_arm as arm_key,
    observed,
    sum(observed) over (partition by experiment_id, metric, phase) * share
    / nullif(sum(share) over (partition by experiment_id, metric, phase), 0) as expected,
    enrolled,
    has_shares as has_planned_share
from arms
where observed > 0 or share > 0
union all
-- Each segment should have the shares of its whole dimension, stratum by stratum.
select  -- noqa: LT09
    bucketed.input_name, bucketed.experiment_id, bucketed.metric, bucketed.is_fullest,
    bucketed.dimension,
    bucketed.bucket,
    arm_shares.arm_key,
    sum(case when bucketed.arm_key = arm_shares.arm_key then bucketed.assigned else 0 end) as observed,
    sum(bucketed.assigned * arm_shares.share) as expected,
    sum(case when bucketed.arm_key = arm_shares.arm_key then bucketed.enrolled else 0 end) as enrolled,
    false as has_planned_share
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
