-- One row per finding about the plan, and about how the experiments kept to it.
with plan_rows as (
    select * from {{ ref('stg_shrinkage__plan') }}
),

plan_lists as (
    select * from {{ ref('stg_shrinkage__plan_lists') }}
),

inputs as (
    select * from {{ ref('stg_shrinkage__inputs') }}
),

assignments as (
    select * from {{ ref('int_shrinkage__assignments') }}
    where dimension = '' and is_fullest
),

designs as (
    select * from {{ ref('int_shrinkage__designs') }}
),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

planned_experiments as (
    select distinct experiment_id from plan_rows
),

unplanned_arms as (
    select
        assignments.experiment_id,
        min(assignments.arm) as arm,
        sum(assignments.enrolled) as enrolled
    from assignments
    inner join planned_experiments on assignments.experiment_id = planned_experiments.experiment_id
    left join plan_rows on assignments.experiment_id = plan_rows.experiment_id and lower(assignments.arm) = plan_rows.lower_arm
    where plan_rows.arm is null
    group by assignments.experiment_id, assignments.arm_key
),

sizes as (
    select
        experiment_id,
        sum(enrolled) as enrolled
    from assignments
    group by experiment_id
),

dimensions as (
    select distinct
        designs.experiment_id,
        designs.dimension,
        designs.is_declared,
        designs.days_run,
        sizes.enrolled
    from designs
    left join sizes on designs.experiment_id = sizes.experiment_id
),

unplanned_experiments as (
    select distinct
        dimensions.experiment_id,
        dimensions.enrolled
    from dimensions
    cross join build
    left join planned_experiments on dimensions.experiment_id = planned_experiments.experiment_id
    where build.has_plan and planned_experiments.experiment_id is null
),

primary_metrics as (
    select
        experiment_id,
        count(*) as listed
    from plan_lists
    where list_name = 'primary_metric'
    group by experiment_id
),

measured as (
    select distinct
        experiment_id,
        {{ ab_shrinkage._list_key('metric') }} as item_key
    from designs
),

measured_experiments as (
    select distinct experiment_id from measured
),

known_metrics as (
    select item_key from measured
    union distinct
    select {{ ab_shrinkage._list_key('metric') }} as item_key from inputs
),

-- An experiment with no results yet can name any metric that an input has.
unknown_metrics as (
    select
        plan_lists.experiment_id,
        plan_lists.list_name,
        plan_lists.item as metric
    from plan_lists
    left join measured on plan_lists.experiment_id = measured.experiment_id and plan_lists.item_key = measured.item_key
    left join measured_experiments on plan_lists.experiment_id = measured_experiments.experiment_id
    left join known_metrics on plan_lists.item_key = known_metrics.item_key
    where
        plan_lists.list_name in ('primary_metric', 'guardrails', 'metrics')
        and measured.item_key is null
        and (measured_experiments.experiment_id is not null or known_metrics.item_key is null)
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
    {{ ab_shrinkage._sentence("
        In the plan, arm '{arm}' of experiment '{experiment_id}' {problem}.
    ") }} as message
from plan_rows
where problem is not null and not is_copy
union all
select
    'invalid_plan' as check_name,
    'error' as severity,
    experiment_id,
    null as metric,
    null as arm,
    null as dimension,
    null as segment,
    1 as affected_rows,
    {{ ab_shrinkage._sentence("
        In the plan, experiment '{experiment_id}' has {#listed} primary metrics. Keep one, and list the others under
        guardrails or metrics.
    ") }} as message
from primary_metrics
where listed > 1
union all
select
    'invalid_plan' as check_name,
    'error' as severity,
    experiment_id,
    null as metric,
    null as arm,
    null as dimension,
    null as segment,
    1 as affected_rows,
    {{ ab_shrinkage._sentence("
        In the plan, experiment '{experiment_id}' accepts '{item}', which is not a check. Copy the check_name from
        shrinkage__checks.
    ") }} as message
from plan_lists
where
    list_name = 'accept'
    and item_key not in (
        {%- for name in ab_shrinkage._check_names() %}
        '{{ name }}'{{ ',' if not loop.last }}
        {%- endfor %}
    )
union all
select
    'unknown_metric' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    0 as affected_rows,
    {{ ab_shrinkage._sentence("
        In the plan, experiment '{experiment_id}' has '{metric}' under {list_name}, and no input gives it that metric.
        Check the spelling.
    ") }} as message
from unknown_metrics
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
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}': the plan does not know arm '{arm}', so its share was not checked, and in a
        log its results are untrusted. Add it to the plan, or filter it with `where`.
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
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}' is not in the plan. Add it. If it is there, a seed may have read its id as
        a number: set column_types.
    ") }} as message
from unplanned_experiments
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
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}': the plan did not declare '{dimension}'. Treat what it shows as a lead, and
        test it again.
    ") }} as message
from dimensions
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
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}' ran for {#greatest(days_run, 0)} days. Run it for a whole week, to see
        every weekday.
    ") }} as message
from dimensions
where dimension = '' and days_run < 7
