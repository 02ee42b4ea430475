-- One row per experiment, dimension, segment and arm: how many were randomised to it.
with arms as (
    select * from {{ ref('int_shrinkage__arms') }}
    where exclusion is null
),

-- Each metric counts them, so the one that counts the most speaks for all.
metrics as (
    select
        experiment_id,
        dimension,
        metric,
        row_number() over (
            partition by experiment_id, dimension order by sum(assigned) desc, {{ ab_shrinkage._by_code_point('metric') }}
        ) as preference
    from arms
    group by experiment_id, dimension, metric
    -- Counts that are impossible have a finding already, and say nothing about the split.
    having count(case when has_impossible_counts then 1 end) = 0
)

select
    arms.experiment_id,
    arms.dimension,
    arms.segment,
    min(arms.arm) as arm,
    sum(arms.assigned) as assigned,
    sum(arms.enrolled) as enrolled,
    min(arms.first_seen_day) as first_seen_day,
    max(arms.last_seen_day) as last_seen_day
from arms
inner join metrics
    on arms.experiment_id = metrics.experiment_id and arms.dimension = metrics.dimension and arms.metric = metrics.metric
where metrics.preference = 1
-- The plan's arms match in any letter case.
group by arms.experiment_id, arms.dimension, arms.segment, lower(arms.arm_key)
