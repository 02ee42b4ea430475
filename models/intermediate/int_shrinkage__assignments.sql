-- One row per experiment, dimension, segment and arm: how many were randomised to it.
-- Each metric counts them, so the one that counts the most speaks for all.
with arms as (
    select
        *,
        case when is_control then '' else lower(arm) end as arm_key
    from {{ ref('int_shrinkage__arms') }}
    where exclusion is null
),

metrics as (
    select
        experiment_id,
        dimension,
        metric,
        row_number() over (
            partition by experiment_id, dimension order by sum(assigned) desc, {{ sortable('metric') }}
        ) as preference
    from arms
    group by experiment_id, dimension, metric
    -- Counts that are impossible have a finding already, and say nothing about the split.
    having not {{ any_row("problem = 'repeated_key' or (problem = 'invalid_value' and invalid_units = 0)") }}
)

select
    arms.experiment_id,
    arms.dimension,
    arms.segment,
    min(arms.arm) as arm,
    sum(arms.assigned) as assigned,
    sum(arms.enrolled) as enrolled,
    min(arms.first_seen) as first_seen,
    max(arms.last_seen) as last_seen
from arms
inner join metrics on {{ same('arms', 'metrics', ['experiment_id', 'dimension', 'metric']) }}
where metrics.preference = 1
group by arms.experiment_id, arms.dimension, arms.segment, arms.arm_key
