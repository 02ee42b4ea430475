-- One row per planned experiment, phase and arm. A phase starts at each started_at of the plan, and lasts until the next.
{%- set always = ab_shrinkage._time_literal('0001-01-01 00:00:00') %}
with sound_rows as (
    select
        *,
        coalesce(started_at, {{ always }}) as holds_from
    from {{ ref('stg_shrinkage__plan') }}
    where experiment_id is not null and arm is not null and not is_copy
),

plan_rows as (
    select
        *,
        lead(holds_from) over (partition by experiment_id, lower_arm order by holds_from) as replaced_at
    from sound_rows
),

arms as (
    select
        experiment_id,
        lower_arm,
        min(arm) as arm
    from plan_rows
    group by experiment_id, lower_arm
),

starts as (
    select distinct
        experiment_id,
        holds_from as phase_start
    from plan_rows
),

-- An arm keeps its share until a later row of its own replaces it, or it ends.
in_force as (
    select
        starts.experiment_id,
        starts.phase_start,
        plan_rows.lower_arm,
        coalesce(plan_rows.share, 1) as share
    from starts
    inner join plan_rows on starts.experiment_id = plan_rows.experiment_id
    where
        plan_rows.holds_from <= starts.phase_start
        and coalesce(plan_rows.replaced_at > starts.phase_start, true)
        and coalesce(plan_rows.ended_at > starts.phase_start or plan_rows.holds_from = starts.phase_start, true)
),

phases as (
    select
        experiment_id,
        phase_start,
        row_number() over (partition by experiment_id order by phase_start) as phase,
        lead(phase_start) over (partition by experiment_id order by phase_start) as next_phase_start,
        sum(share) as all_shares,
        count(case when share > 0 then 1 end) > 1 as compares_arms
    from in_force
    group by experiment_id, phase_start
),

-- After the last phase that compares two arms comes a rollout or a stop, and so the end of the test.
runs as (
    select
        experiment_id,
        min(phase_start) as first_start,
        coalesce(max(case when compares_arms then phase_start end), max(phase_start)) as last_start,
        coalesce(
            max(case when compares_arms then phase end) - min(case when compares_arms then phase end)
            >= count(case when compares_arms then 1 end),
            false
        ) as has_idle_phase
    from phases
    group by experiment_id
),

-- A row that ends by the time of that last phase ends only its own step.
declared as (
    select
        runs.experiment_id,
        nullif(runs.first_start, {{ always }}) as started_at,
        min(case when plan_rows.holds_from > runs.last_start then plan_rows.holds_from end) as rolled_out_at,
        max(case
            when plan_rows.holds_from = runs.last_start then plan_rows.ended_at
            when plan_rows.holds_from < runs.last_start and plan_rows.ended_at > runs.last_start then plan_rows.ended_at
        end) as last_end,
        min(case
            when plan_rows.holds_from <= runs.last_start and coalesce(plan_rows.replaced_at > runs.last_start, true)
                then plan_rows.ended_at
        end) as first_end_of_an_arm,
        max(plan_rows.measured_until) as measured_until,
        count(plan_rows.share) > 0 as has_shares,
        -- A gap of a day is a step that was given its last day as its end.
        runs.has_idle_phase or count(case
            when plan_rows.replaced_at <= runs.last_start and {{ ab_shrinkage._add_days('plan_rows.ended_at', 1) }} < plan_rows.replaced_at
                then 1
        end) > 0 as is_interrupted
    from runs
    inner join plan_rows on runs.experiment_id = plan_rows.experiment_id
    group by runs.experiment_id, runs.first_start, runs.has_idle_phase
),

experiments as (
    select
        *,
        case when rolled_out_at < last_end then rolled_out_at else coalesce(last_end, rolled_out_at, measured_until) end as ended_at
    from declared
),

shares as (
    select
        phases.*,
        arms.arm,
        arms.lower_arm,
        coalesce(in_force.share / nullif(phases.all_shares, 0), 0) as share
    from phases
    inner join arms on phases.experiment_id = arms.experiment_id
    left join in_force
        on
            phases.experiment_id = in_force.experiment_id
            and phases.phase_start = in_force.phase_start
            and arms.lower_arm = in_force.lower_arm
),

changed_arms as (
    select shares.experiment_id
    from shares
    inner join runs on shares.experiment_id = runs.experiment_id
    where shares.phase_start <= runs.last_start
    group by shares.experiment_id, shares.lower_arm
    having max(shares.share) - min(shares.share) > 1e-9
),

ramps as (
    select distinct experiment_id from changed_arms
)

select
    shares.experiment_id,
    {{ ab_shrinkage._cast_to('bigint', 'shares.phase') }} as phase,
    shares.arm,
    shares.lower_arm,
    shares.share,
    nullif(shares.phase_start, {{ always }}) as phase_started_at,
    shares.next_phase_start as next_phase_started_at,
    experiments.has_shares,
    experiments.started_at,
    experiments.ended_at,
    coalesce(experiments.measured_until, experiments.ended_at) as measured_until,
    ramps.experiment_id is not null as is_ramped,
    experiments.is_interrupted,
    experiments.first_end_of_an_arm is not null
    and coalesce(experiments.first_end_of_an_arm < experiments.ended_at, true) as has_uneven_ends
from shares
inner join experiments on shares.experiment_id = experiments.experiment_id
left join ramps on shares.experiment_id = ramps.experiment_id
