-- One row per experiment, metric, phase and arm of the whole test: how many were randomised to it, and how many should be.
with assignments as (
    select
        *,
        lower(arm) as lower_arm,
        assigned / nullif(sum(assigned) over (partition by experiment_id, metric, stratum), 0) as share_of_stratum
    from {{ ref('int_shrinkage__assignments') }}
    where dimension = ''
),

planned as (
    select * from {{ ref('stg_shrinkage__phases') }}
),

intentions as (
    select
        experiment_id,
        has_shares,
        is_ramped,
        max(phase) as phases
    from planned
    group by experiment_id, has_shares, is_ramped
),

-- Under a ramp, an input with no times can have its phases as strata. Each is taken to be the phase that it is most like.
likenesses as (
    select
        assignments.experiment_id,
        assignments.metric,
        assignments.stratum,
        planned.phase,
        row_number() over (
            partition by assignments.experiment_id, assignments.metric, assignments.stratum
            order by sum(abs(assignments.share_of_stratum - planned.share)), planned.phase
        ) as preference
    from assignments
    inner join planned on assignments.experiment_id = planned.experiment_id and assignments.lower_arm = planned.lower_arm
    where planned.is_ramped and assignments.has_strata and assignments.phase is null
    group by assignments.experiment_id, assignments.metric, assignments.stratum, planned.phase
),

likeliest as (
    select
        *,
        count(*) over (partition by experiment_id, metric) as strata
    from likenesses
    where preference = 1
),

-- Strata can have any shares, so unless the plan declares some they are compared with those of the fullest metric.
placed as (
    select
        assignments.*,
        case
            when assignments.phase is not null then assignments.phase
            when not coalesce(intentions.is_ramped, false) then 1
            when likeliest.strata <= intentions.phases then likeliest.phase
        end as tested_phase,
        coalesce(likeliest.stratum, {{ ab_shrinkage._cast_to('text', 'assignments.phase') }}, '') as bucket,
        case
            when intentions.has_shares then 'plan'
            when assignments.has_strata then 'fullest'
            else 'equal'
        end as shares_from,
        intentions.experiment_id is not null as is_planned
    from assignments
    left join intentions on assignments.experiment_id = intentions.experiment_id
    left join likeliest
        on
            assignments.experiment_id = likeliest.experiment_id
            and assignments.metric = likeliest.metric
            and assignments.stratum = likeliest.stratum
),

counts as (
    select  -- noqa: LT09
        input_name, experiment_id, metric, is_fullest, is_planned, shares_from, tested_phase, bucket,
        min(lower_arm) as lower_arm,
        sum(assigned) as observed,
        sum(enrolled) as enrolled
    from placed
    where tested_phase is not null and shares_from <> 'fullest'
    group by input_name, experiment_id, metric, is_fullest, is_planned, shares_from, tested_phase, bucket, arm_key
),

phases as (
    select distinct  -- noqa: LT09
        input_name, experiment_id, metric, is_fullest, shares_from, tested_phase, bucket
    from counts
),

-- A planned arm that got no units counts. One that the plan does not know has a finding of its own.
arms as (
    select  -- noqa: LT09
        phases.input_name, phases.experiment_id, phases.metric, phases.is_fullest, phases.shares_from, phases.bucket,
        planned.lower_arm,
        planned.share,
        coalesce(counts.observed, 0) as observed,
        coalesce(counts.enrolled, 0) as enrolled
    from phases
    inner join planned on phases.experiment_id = planned.experiment_id and phases.tested_phase = planned.phase
    left join counts
        on
            phases.experiment_id = counts.experiment_id
            and phases.metric = counts.metric
            and phases.bucket = counts.bucket
            and planned.lower_arm = counts.lower_arm
    union all
    select  -- noqa: LT09
        input_name, experiment_id, metric, is_fullest, shares_from, bucket,
        lower_arm,
        1 as share,
        observed,
        enrolled
    from counts
    where not is_planned
)

select  -- noqa: LT09
    input_name, experiment_id, metric, is_fullest,
    '' as dimension,
    bucket,
    lower_arm as arm_key,
    observed,
    sum(observed) over (partition by experiment_id, metric, bucket) * share
    / nullif(sum(share) over (partition by experiment_id, metric, bucket), 0) as expected,
    enrolled,
    shares_from
from arms
where observed > 0 or share > 0
union all
select  -- noqa: LT09
    placed.input_name, placed.experiment_id, placed.metric, placed.is_fullest,
    '' as dimension,
    '' as bucket,
    fullest.arm_key,
    sum(case when placed.arm_key = fullest.arm_key then placed.assigned else 0 end) as observed,
    sum(placed.assigned * fullest.share_of_stratum) as expected,
    sum(case when placed.arm_key = fullest.arm_key then placed.enrolled else 0 end) as enrolled,
    placed.shares_from
from placed
inner join assignments as fullest on placed.experiment_id = fullest.experiment_id and placed.stratum = fullest.stratum
where placed.shares_from = 'fullest' and not placed.is_fullest and fullest.is_fullest
group by placed.input_name, placed.experiment_id, placed.metric, placed.is_fullest, placed.shares_from, fullest.arm_key
