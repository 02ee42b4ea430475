-- One row per input, experiment and spelling of an arm. This is the only place that decides which arm is the control.
with totals as (
    select * from {{ ref('stg_shrinkage__totals') }}
    where tally is null
),

summaries as (
    select * from {{ ref('stg_shrinkage__summaries') }}
),

planned as (
    select * from {{ ref('stg_shrinkage__plan') }}
),

-- An input is of one kind, so no row is in both.
spellings as (
    select distinct
        input_name,
        experiment_id,
        arm,
        is_named_control
    from totals
    union all
    select distinct
        input_name,
        experiment_id,
        arm,
        is_named_control
    from summaries
),

planned_controls as (
    select
        experiment_id,
        min(lower_arm) as lower_arm
    from planned
    where is_control
    group by experiment_id
),

-- The plan decides where it names a control, and otherwise the input does.
decided as (
    select
        spellings.*,
        coalesce(lower(spellings.arm) = planned_controls.lower_arm, spellings.is_named_control, false) as is_control
    from spellings
    left join planned_controls on spellings.experiment_id = planned_controls.experiment_id
)

select
    input_name,
    experiment_id,
    arm,
    is_control,
    -- Every spelling of the control is one arm.
    case when is_control then '' else arm end as arm_key
from decided
