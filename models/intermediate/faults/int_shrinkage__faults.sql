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

plan_faults as (
    select * from {{ ref('int_shrinkage__plan_faults') }}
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
    *,
    false as explains_imbalance
from plan_faults
