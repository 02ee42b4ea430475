-- One row per finding about a plan that does not say enough to read its experiment by.
with plan_rows as (
    select * from {{ ref('stg_shrinkage__plan') }}
),

phases as (
    select * from {{ ref('stg_shrinkage__phases') }}
),

unit_cells as (
    select * from {{ ref('int_shrinkage__unit_cells') }}
    where dimension = ''
),

arms as (
    select * from {{ ref('int_shrinkage__arms') }}
    where dimension = '' and exclusion is null and not is_copy
),

planned as (
    select
        experiment_id,
        is_ramped,
        is_interrupted,
        has_uneven_ends,
        max(phase) as phases
    from phases
    group by experiment_id, is_ramped, is_interrupted, has_uneven_ends
),

-- The dates bound only a log, and only a log's units have a phase.
logged_arms as (
    select distinct
        experiment_id,
        lower(arm) as lower_arm,
        is_control
    from unit_cells
    where phase is not null
),

-- If only a variant has a start, that could be the test's, or the day on which it joined.
unclear_starts as (
    select plan_rows.experiment_id
    from plan_rows
    inner join logged_arms on plan_rows.experiment_id = logged_arms.experiment_id and plan_rows.lower_arm = logged_arms.lower_arm
    where plan_rows.has_borrowed_start
    group by plan_rows.experiment_id
    having count(distinct plan_rows.lower_arm) > 1 and count(case when logged_arms.is_control then 1 end) > 0
),

problems as (
    select distinct
        experiment_id,
        'has a row that is repeated, or a date that cannot be read. Another finding names it' as problem
    from plan_rows
    where has_unread_time or is_copy
    union all
    select
        experiment_id,
        'has a started_at for a variant, and none for the control. Fill it in on every row' as problem
    from unclear_starts
    union all
    select
        experiment_id,
        case
            when is_interrupted then 'stops and then starts again. Keep the rows of one run'
            else
                'has an arm that ends before the others. If its units kept it, give it a row with a share of 0 instead. '
                || 'If they did not, end every arm then'
        end as problem
    from planned
    where (is_interrupted or has_uneven_ends) and experiment_id in (select logged_arms.experiment_id from logged_arms)
),

strata as (
    select
        experiment_id,
        metric,
        count(case when phase is not null then 1 end) > 0 as knows_phases,
        count(distinct stratum) as strata
    from unit_cells
    where exclusion is null
    group by experiment_id, metric
),

-- Strata can stand for the phases if they are no more. int_shrinkage__arm_splits then checks that they fit.
blended_ramps as (
    select
        arms.input_name,
        arms.experiment_id,
        arms.metric,
        sum(arms.enrolled) as enrolled
    from arms
    inner join planned on arms.experiment_id = planned.experiment_id
    left join strata on arms.experiment_id = strata.experiment_id and arms.metric = strata.metric
    where planned.is_ramped and not coalesce(strata.knows_phases or strata.strata between 1 and planned.phases, false)
    group by arms.input_name, arms.experiment_id, arms.metric
)

select
    'changing_split' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    {{ ab_shrinkage._cast_to('text', 'null') }} as arm,
    enrolled as affected_rows,
    true as breaks_trust,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': the plan changes the shares on the way,
        and the input does not say when each unit entered, so the metric is untrusted. Use `kind: exposures`, or
        `kind: units` with the phase alone as `strata`.
    ") }} as message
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
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}' is untrusted, because its plan {problem}.
    ") }} as message
from problems
