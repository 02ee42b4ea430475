-- One row per experiment, arm, audience and metric at stake, with what that metric says about shipping to the audience.
-- An audience is everyone, where except_dimension is '', or everyone but one dimension's exceptions.
with verdicts as (
    select * from {{ ref('int_shrinkage__verdicts') }}
),

stakes as (
    select * from {{ ref('int_shrinkage__stakes') }}
),

rests as (
    select * from {{ ref('int_shrinkage__rests') }}
),

audiences as (
    select
        experiment_id,
        arm,
        '' as except_dimension
    from verdicts
    union distinct
    select
        experiment_id,
        arm,
        dimension as except_dimension
    from rests
    where role = 'primary'
),

-- A guardrail that lacks the dimension, or cannot trust it, is judged on everyone.
measured as {{ ab_shrinkage._dialect().computed_once }}(
    select
        audiences.*,
        stakes.metric,
        stakes.role,
        stakes.margin,
        verdicts.state,
        verdicts.scale,
        verdicts.direction,
        verdicts.is_trusted,
        verdicts.status,
        verdicts.confidence,
        verdicts.tested_arms,
        verdicts.verdict_z,
        verdicts.sequential_z_among_arms,
        case when rests.metric is null then verdicts.verdict end as whole_verdict,
        case when rests.metric is null then verdicts.cautious_z end as whole_z,
        case when rests.metric is null then 1 else rests.share end as share,
        case when rests.metric is null then verdicts.control_mean else rests.control_mean end as control_mean,
        case when rests.metric is null then coalesce(verdicts.variant_mean - verdicts.control_mean, verdicts.effect) else rests.gap end
            as gap,
        case when rests.metric is null then verdicts.gap_se else rests.gap_se end as gap_se
    from audiences
    inner join stakes on audiences.experiment_id = stakes.experiment_id
    left join verdicts
        on audiences.experiment_id = verdicts.experiment_id and audiences.arm = verdicts.arm and stakes.metric = verdicts.metric
    left join rests
        on
            audiences.experiment_id = rests.experiment_id
            and audiences.arm = rests.arm
            and audiences.except_dimension = rests.dimension
            and stakes.metric = rests.metric
),

scored as {{ ab_shrinkage._dialect().computed_once }}(
    select
        *,
        direction * case when whole_verdict is null then gap / nullif(gap_se, 0) else whole_z end as gain_z,
        abs(case when whole_verdict is null then gap / nullif(gap_se, 0) else whole_z end) as z_size,
        case
            when control_mean is not null then margin * abs(control_mean)
            when scale = 'relative' then -direction * ln(1 - direction * margin)
        end as allowed_loss
    from measured
),

tested as (
    select
        *,
        {{ ab_shrinkage._two_sided_p('z_size') }} as p_value
    from scored
)

select
    experiment_id,
    arm,
    except_dimension,
    metric,
    role,
    share,
    control_mean,
    gap,
    gap_se,
    direction * share * gap as gain,
    coalesce(is_trusted, true) as is_trusted,
    gain_z is not null as is_tested,
    -- As when nobody in either arm asked for a refund.
    coalesce(gap = 0 and (status in ('no_variation', 'mean_not_positive') or gap_se = 0), false) as is_unmoved,
    coalesce(
        coalesce(whole_verdict, 'better') = 'better'
        and gain_z > case when state = 'running' then sequential_z_among_arms else 0 end
        and p_value * tested_arms < 1 - confidence,
        false
    ) as is_better,
    coalesce(gain_z > verdict_z, false) as is_better_alone,
    coalesce(whole_verdict = 'worse', gain_z < -verdict_z, false) as is_worse,
    margin is null or coalesce(direction * gap - verdict_z * nullif(gap_se, 0) > -allowed_loss, false) as is_within_margin
from tested
