-- One row per finding about the plan, and about how the experiments kept to it.
with planned as (
    select * from {{ ref('stg_shrinkage__plan') }}
),

assignments as (
    select * from {{ ref('int_shrinkage__assignments') }}
    where dimension = ''
),

balance as (
    select * from {{ ref('int_shrinkage__balance') }}
),

designs as (
    select * from {{ ref('int_shrinkage__designs') }}
),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

planned_experiments as (
    select distinct experiment_id from planned
),

unplanned_arms as (
    select assignments.*
    from assignments
    inner join planned_experiments on assignments.experiment_id = planned_experiments.experiment_id
    left join planned on assignments.experiment_id = planned.experiment_id and lower(assignments.arm) = planned.lower_arm
    where planned.arm is null
),

unplanned_experiments as (
    select distinct
        designs.experiment_id,
        designs.enrolled
    from designs
    cross join build
    left join planned_experiments on designs.experiment_id = planned_experiments.experiment_id
    where build.has_plan and planned_experiments.experiment_id is null
),

mismatches as (
    select balance.*
    from balance
    inner join designs on balance.experiment_id = designs.experiment_id and balance.dimension = designs.dimension
    where designs.is_mismatch
)

select
    'invalid_plan' as check_name,
    'error' as severity,
    experiment_id,
    null as metric,
    arm,
    null as dimension,
    null as segment,
    1 as affected_rows,
    {{ ab_shrinkage._finding_message("
        In the plan, arm '{arm}' of experiment '{experiment_id}' {problem}.
    ") }} as message
from planned
where problem is not null
union all
select
    'unplanned_arm' as check_name,
    'warn' as severity,
    experiment_id,
    null as metric,
    arm,
    null as dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._finding_message("
        Experiment '{experiment_id}': the plan does not know arm '{arm}', so its share was not checked. Add it
        to the plan, or filter it with `where`.
    ") }} as message
from unplanned_arms
union all
select
    'unplanned_experiment' as check_name,
    'info' as severity,
    experiment_id,
    null as metric,
    null as arm,
    null as dimension,
    null as segment,
    coalesce(enrolled, 1) as affected_rows,
    {{ ab_shrinkage._finding_message("
        Experiment '{experiment_id}' is not in the plan. Add it. If it is there, a seed may have read its id as
        a number: set column_types.
    ") }} as message
from unplanned_experiments
union all
select
    'sample_ratio_mismatch' as check_name,
    'error' as severity,
    experiment_id,
    null as metric,
    null as arm,
    null as dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._finding_message("
        Experiment '{experiment_id}': the arms' sizes do not fit the plan's shares (p < 0.001), so it is
        untrusted. Look for units that one arm loses in assignment or logging.
    ") }} as message
from mismatches
where dimension = '' and has_shares
union all
select
    'sample_ratio_mismatch' as check_name,
    'warn' as severity,
    experiment_id,
    null as metric,
    null as arm,
    null as dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._finding_message("
        Experiment '{experiment_id}': the arms' sizes do not fit equal shares (p < 0.001), so it is untrusted.
        If the split was meant to be uneven, declare each arm's share in a plan table, and name that table in
        the var shrinkage__plan.
    ") }} as message
from mismatches
where dimension = '' and not has_shares
union all
select
    'dimension_mismatch' as check_name,
    'warn' as severity,
    experiment_id,
    null as metric,
    null as arm,
    dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._finding_message("
        Experiment '{experiment_id}': the split between arms differs by '{dimension}' (p < 0.001), so that
        dimension is untrusted. Check that its values date from before assignment.
    ") }} as message
from mismatches
where dimension <> ''
union all
select
    'undeclared_dimension' as check_name,
    'info' as severity,
    experiment_id,
    null as metric,
    null as arm,
    dimension,
    null as segment,
    coalesce(enrolled, 1) as affected_rows,
    {{ ab_shrinkage._finding_message("
        Experiment '{experiment_id}': the plan did not declare '{dimension}'. Treat what it shows as a lead, and
        test it again.
    ") }} as message
from designs
where dimension <> '' and not is_declared
union all
select
    'short_test' as check_name,
    'info' as severity,
    experiment_id,
    null as metric,
    null as arm,
    null as dimension,
    null as segment,
    coalesce(enrolled, 1) as affected_rows,
    {{ ab_shrinkage._finding_message("
        Experiment '{experiment_id}' ran for {#greatest(days_run, 0)} days. Run it for a whole week, to see
        every weekday.
    ") }} as message
from designs
where dimension = '' and days_run < 7
