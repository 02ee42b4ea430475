-- One row per finding of the checks that can make an experiment or a metric untrusted, apart from a mismatch of sizes.
with changes as (
    select * from {{ ref('int_shrinkage__split_changes') }}
    union all
    select * from {{ ref('int_shrinkage__crossings') }}
),

changed_experiments as (
    select distinct experiment_id from changes
),

covariate_gaps as (
    select * from {{ ref('int_shrinkage__covariate_gaps') }}
),

event_joins as (
    select * from {{ ref('int_shrinkage__event_joins') }}
),

unread_times as (
    select distinct experiment_id from {{ ref('stg_shrinkage__plan') }}
    where has_unread_time
),

ramps as (
    select distinct experiment_id from {{ ref('stg_shrinkage__phases') }}
    where is_ramped
),

arms as (
    select * from {{ ref('int_shrinkage__arms') }}
    where dimension = '' and exclusion is null and not has_stratum
),

blended_ramps as (
    select
        arms.input_name,
        arms.experiment_id,
        arms.metric,
        sum(arms.enrolled) as enrolled
    from arms
    inner join ramps on arms.experiment_id = ramps.experiment_id
    group by arms.input_name, arms.experiment_id, arms.metric
)

select
    *,
    true as explains_imbalance
from changes
union all
-- A ramp or a rollout unbalances covariates too, and is then the cause to name.
select
    covariate_gaps.*,
    false as explains_imbalance
from covariate_gaps
left join changed_experiments on covariate_gaps.experiment_id = changed_experiments.experiment_id
where changed_experiments.experiment_id is null
union all
select
    *,
    false as explains_imbalance
from event_joins
union all
select
    'changing_split' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    null as arm,
    enrolled as affected_rows,
    true as breaks_trust,
    {{ ab_shrinkage._finding_message("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': the plan changes the shares on the way,
        and the input does not say when each unit entered, so the metric is untrusted. Use `kind: exposures`, or `kind:
        units` with the phase as `strata`.
    ") }} as message,
    false as explains_imbalance
from blended_ramps
union all
select
    'invalid_plan' as check_name,
    'error' as severity,
    experiment_id,
    null as metric,
    null as arm,
    1 as affected_rows,
    true as breaks_trust,
    {{ ab_shrinkage._finding_message("
        Experiment '{experiment_id}' is untrusted until the plan's dates for it can be read.
    ") }} as message,
    false as explains_imbalance
from unread_times
