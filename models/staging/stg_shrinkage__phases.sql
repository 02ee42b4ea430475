-- One row per planned experiment, phase and arm. A phase starts at each started_at of the plan, and lasts until the next.
with plan_rows as (
    select
        *,
        lead(started_at) over (partition by experiment_id, lower_arm order by started_at) as replaced_at,
        max(started_at) over (partition by experiment_id) as last_start
    from {{ ref('stg_shrinkage__plan') }}
    where experiment_id is not null and arm is not null and not is_copy
),

experiments as (
    select
        experiment_id,
        min(started_at) as started_at,
        -- A row that ends by the time of the last phase ends only its own step.
        max(case when started_at < last_start and ended_at <= last_start then null else ended_at end) as ended_at,
        max(measured_until) as measured_until,
        count(share) > 0 as has_shares
    from plan_rows
    group by experiment_id
),

arms as (
    select
        experiment_id,
        lower_arm,
        min(arm) as arm
    from plan_rows
    group by experiment_id, lower_arm
),

phases as (
    select
        experiment_id,
        started_at as phase_started_at,
        row_number() over (partition by experiment_id order by started_at) as phase,
        lead(started_at) over (partition by experiment_id order by started_at) as next_phase_started_at
    from plan_rows
    group by experiment_id, started_at
),

-- An arm keeps its share until a later row of its own replaces it, or it ends.
in_force as (
    select
        phases.experiment_id,
        phases.phase,
        plan_rows.lower_arm,
        coalesce(plan_rows.share, 1) as share
    from phases
    inner join plan_rows on phases.experiment_id = plan_rows.experiment_id
    where
        coalesce(plan_rows.started_at <= phases.phase_started_at, true)
        and coalesce(plan_rows.replaced_at > phases.phase_started_at, true)
        and coalesce(plan_rows.ended_at > phases.phase_started_at or plan_rows.started_at = phases.phase_started_at, true)
),

shares as (
    select
        phases.*,
        arms.arm,
        arms.lower_arm,
        coalesce(in_force.share / nullif(sum(in_force.share) over (partition by phases.experiment_id, phases.phase), 0), 0) as share,
        -- A last phase with no two arms to compare is a rollout or a stop, and so the end of the test.
        phases.phase > 1 and phases.next_phase_started_at is null
        and count(case when in_force.share > 0 then 1 end) over (partition by phases.experiment_id, phases.phase) < 2 as is_rollout
    from phases
    inner join arms on phases.experiment_id = arms.experiment_id
    left join in_force
        on phases.experiment_id = in_force.experiment_id and phases.phase = in_force.phase and arms.lower_arm = in_force.lower_arm
),

ended as (
    select
        shares.*,
        experiments.started_at,
        experiments.measured_until,
        experiments.has_shares,
        coalesce(
            max(case when shares.is_rollout then shares.phase_started_at end) over (partition by shares.experiment_id),
            experiments.ended_at,
            experiments.measured_until
        ) as ended_at,
        abs(shares.share - first_value(shares.share) over (partition by shares.experiment_id, shares.lower_arm order by shares.phase))
        > 1e-9 and not shares.is_rollout as has_changed_share
    from shares
    inner join experiments on shares.experiment_id = experiments.experiment_id
)

select
    experiment_id,
    {{ ab_shrinkage._cast_to('bigint', 'phase') }} as phase,
    arm,
    lower_arm,
    share,
    has_shares,
    count(case when has_changed_share then 1 end) over (partition by experiment_id) > 0 as is_ramped,
    phase_started_at,
    next_phase_started_at,
    started_at,
    ended_at,
    coalesce(measured_until, ended_at) as measured_until
from ended
