-- One row per experiment, metric, arm and dimension: whether it can be trusted, when it ran, and what the plan says of it.
with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

balance as (
    select * from {{ ref('int_shrinkage__balance') }}
),

faults as (
    select * from {{ ref('int_shrinkage__faults') }}
    where breaks_trust
),

schedules as (
    select * from {{ ref('int_shrinkage__schedules') }}
),

plan_lists as (
    select * from {{ ref('stg_shrinkage__plan_lists') }}
),

assignments as (
    select * from {{ ref('int_shrinkage__assignments') }}
),

phases as (
    select * from {{ ref('stg_shrinkage__phases') }}
),

pools as (
    select distinct
        experiment_id,
        metric,
        arm,
        dimension
    from effects
),

planned as (
    select
        pools.experiment_id,
        pools.metric,
        pools.arm,
        pools.dimension,
        max(case
            when plan_lists.list_name = 'dimensions' and plan_lists.item_key = {{ ab_shrinkage._list_key('pools.dimension') }} then 1
            when plan_lists.list_name = 'dimensions' then 0
        end) = 1 as is_declared,
        -- 'primary' sorts last, so it wins if a metric is both.
        max(case
            when plan_lists.item_key <> {{ ab_shrinkage._list_key('pools.metric') }} then null
            when plan_lists.list_name = 'primary_metric' then 'primary'
            when plan_lists.list_name = 'guardrails' then 'guardrail'
        end) as role
    from pools
    left join plan_lists on pools.experiment_id = plan_lists.experiment_id
    group by pools.experiment_id, pools.metric, pools.arm, pools.dimension
),

-- A null metric or arm stands for all, and the dimension '' does too. The metric with the most units speaks for the others.
distrusted as (
    select
        experiment_id,
        case when not is_fullest then metric end as metric,
        {{ ab_shrinkage._cast_to('text', 'null') }} as lower_arm,
        dimension
    from balance
    where is_mismatch
    union all
    select
        experiment_id,
        metric,
        null as lower_arm,
        '' as dimension
    from faults
    union all
    -- In a log, an arm that the plan does not know keeps only the units that no planned arm took.
    select
        assignments.experiment_id,
        null as metric,
        nullif(assignments.arm_key, '') as lower_arm,
        '' as dimension
    from assignments
    left join phases on assignments.experiment_id = phases.experiment_id and lower(assignments.arm) = phases.lower_arm
    where assignments.dimension = '' and assignments.phase is not null and phases.arm is null
),

untrusted_pools as (
    select distinct pools.*
    from pools
    inner join distrusted on pools.experiment_id = distrusted.experiment_id
    where
        coalesce(distrusted.metric, pools.metric) = pools.metric
        and coalesce(distrusted.lower_arm, lower(pools.arm)) = lower(pools.arm)
        and distrusted.dimension in ('', pools.dimension)
)

select
    planned.experiment_id,
    planned.metric,
    planned.arm,
    planned.dimension,
    planned.is_declared,
    planned.role,
    case when fullest.is_mismatch then fullest.p_value else coalesce(own.p_value, fullest.p_value) end as srm_p_value,
    untrusted_pools.metric is null as is_trusted,
    schedules.state,
    schedules.started_at,
    schedules.ended_at,
    schedules.planned_units,
    schedules.days_run
from planned
inner join schedules on planned.experiment_id = schedules.experiment_id
left join balance as own on planned.experiment_id = own.experiment_id and planned.metric = own.metric and planned.dimension = own.dimension
left join balance as fullest
    on planned.experiment_id = fullest.experiment_id and planned.dimension = fullest.dimension and fullest.is_fullest
left join untrusted_pools
    on
        planned.experiment_id = untrusted_pools.experiment_id
        and planned.metric = untrusted_pools.metric
        and planned.arm = untrusted_pools.arm
        and planned.dimension = untrusted_pools.dimension
