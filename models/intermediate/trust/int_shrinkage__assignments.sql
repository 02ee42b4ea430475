-- One row per experiment, metric, dimension, segment, stratum and arm: how many were randomised to it.
with arms as (
    select * from {{ ref('int_shrinkage__arms') }}
    where exclusion is null and not is_copy
),

unit_cells as (
    select * from {{ ref('int_shrinkage__unit_cells') }}
    where exclusion is null
),

sound_metrics as (
    select
        experiment_id,
        dimension,
        metric,
        min(input_name) as input_name,
        min(scanned_input) as scanned_input,
        row_number() over (
            partition by experiment_id, dimension order by sum(assigned) desc, {{ ab_shrinkage._by_code_point('metric') }}
        ) as preference
    from arms
    group by experiment_id, dimension, metric
    -- Counts that are impossible have a finding already, and say nothing about the split.
    having count(case when has_impossible_counts then 1 end) = 0
),

ranked as (
    select
        *,
        preference = 1 as is_fullest,
        first_value(scanned_input) over (partition by experiment_id, dimension order by preference) as fullest_input
    from sound_metrics
),

-- The metrics of one scan have the same units, so the fullest one's test is theirs too.
metrics as (
    select * from ranked
    where is_fullest or scanned_input = '' or scanned_input <> fullest_input
),

-- int_shrinkage__arms has merged the strata, so those are counted from before it.
counts as (
    select  -- noqa: LT09
        experiment_id, metric, dimension, segment, arm, arm_key, assigned, enrolled,
        phase, has_strata, stratum
    from unit_cells
    where stratum is not null
    union all
    select  -- noqa: LT09
        experiment_id, metric, dimension, segment, arm, arm_key, assigned, enrolled,
        null as phase, false as has_strata, '' as stratum
    from arms
    where not has_stratum
)

select
    metrics.input_name,
    counts.experiment_id,
    counts.metric,
    metrics.is_fullest,
    counts.dimension,
    counts.segment,
    counts.phase,
    counts.has_strata,
    counts.stratum,
    -- The plan's arms match in any letter case.
    lower(counts.arm_key) as arm_key,
    min(counts.arm) as arm,
    sum(counts.assigned) as assigned,
    sum(counts.enrolled) as enrolled
from counts
inner join metrics
    on counts.experiment_id = metrics.experiment_id and counts.dimension = metrics.dimension and counts.metric = metrics.metric
group by
    metrics.input_name, counts.experiment_id, counts.metric, metrics.is_fullest, counts.dimension, counts.segment,
    counts.phase, counts.has_strata, counts.stratum, lower(counts.arm_key)
