-- One row per experiment, metric, arm and audience: whether it counts as shipped, how far it reaches, and what is to be shrunk.
-- Nothing here waits for the segments' Python model, so that the two can run side by side.
with verdicts as (
    select * from {{ ref('int_shrinkage__verdicts') }}
),

rests as (
    select * from {{ ref('int_shrinkage__rests') }}
),

plan_rows as (
    select * from {{ ref('stg_shrinkage__plan') }}
),

planned_arms as (
    select
        experiment_id,
        lower_arm,
        count(case when is_shipped then 1 end) > 0 as is_shipped,
        max(reach) as reach
    from plan_rows
    group by experiment_id, lower_arm
),

planned_experiments as (
    select
        experiment_id,
        max(reach) as reach,
        count(case when has_unread_reach then 1 end) > 0 as has_unread_reach
    from plan_rows
    group by experiment_id
),

whole_plan as (
    select count(is_shipped) > 0 as says_what_shipped from plan_rows
),

-- Unless the plan says what shipped, a significant winner is taken to have.
arms as (
    select
        verdicts.*,
        not whole_plan.says_what_shipped as is_assumed,
        coalesce(planned_arms.reach, planned_experiments.reach) as planned_reach,
        verdicts.is_trusted and verdicts.basis_effect is not null and coalesce(verdicts.basis_se > 0, false)
        and not coalesce(planned_experiments.has_unread_reach, false) as is_usable,
        case
            when whole_plan.says_what_shipped then coalesce(planned_arms.is_shipped, false)
            else coalesce(verdicts.direction * verdicts.cautious_z > verdicts.verdict_z, false)
        end as is_candidate
    from verdicts
    cross join whole_plan
    left join planned_arms on verdicts.experiment_id = planned_arms.experiment_id and lower(verdicts.arm) = planned_arms.lower_arm
    left join planned_experiments on verdicts.experiment_id = planned_experiments.experiment_id
),

-- An experiment ships one arm.
chosen as (
    select
        *,
        is_candidate and row_number() over (
            partition by experiment_id, metric, is_candidate
            order by is_trusted desc, direction * raw_effect desc nulls last, {{ ab_shrinkage._by_code_point('arm') }} asc
        ) = 1 as is_shipped
    from arms
),

-- As for the topline, a lift is shrunk as a difference over both arms' mean.
measured_rests as (
    select
        rests.*,
        verdicts.is_trusted,
        verdicts.basis,
        verdicts.build_id,
        case when verdicts.variant_share is null then 1 else nullif(rests.control_mean + verdicts.variant_share * rests.gap, 0) end
            as gap_per_effect
    from rests
    inner join verdicts on rests.experiment_id = verdicts.experiment_id and rests.metric = verdicts.metric and rests.arm = verdicts.arm
)

select
    experiment_id,
    metric,
    arm,
    '' as except_dimension,
    is_trusted,
    is_assumed,
    case
        when not is_shipped then null
        when state = 'running' then 'running'
        when not is_trusted then 'untrusted'
        when not is_usable then 'unmeasured'
        else 'counted'
    end as launch,
    planned_reach,
    case when is_shipped and is_usable and state = 'finished' then coalesce(planned_reach, 1) else 0 end as weight_in_total,
    basis,
    basis_effect,
    model_effect,
    model_se,
    cautious_model_se,
    variant_share,
    null as gap_per_effect,
    build_id
from chosen
union all
select
    experiment_id,
    metric,
    arm,
    dimension as except_dimension,
    is_trusted,
    null as is_assumed,
    null as launch,
    null as planned_reach,
    0 as weight_in_total,
    basis,
    null as basis_effect,
    gap / gap_per_effect as model_effect,
    gap_se / abs(gap_per_effect) as model_se,
    null as cautious_model_se,
    null as variant_share,
    gap_per_effect,
    build_id
from measured_rests
