-- One row per finding about the arms' sizes.
with balance as (
    select * from {{ ref('int_shrinkage__balance') }}
    where is_mismatch
),

-- A ramp or a rollout also upsets the arms' sizes, and is then the cause to name.
known_causes as (
    select
        experiment_id,
        min(check_name) as cause
    from {{ ref('int_shrinkage__faults') }}
    where explains_imbalance
    group by experiment_id
),

weights as (
    select * from {{ ref('int_shrinkage__weights') }}
),

ranked as (
    select
        *,
        count(case when is_fullest then 1 end) over (partition by experiment_id, dimension) > 0 as affects_all_metrics
    from balance
),

mismatches as (
    select
        ranked.experiment_id,
        ranked.dimension,
        ranked.shares_from,
        ranked.enrolled,
        known_causes.cause,
        case when not ranked.is_fullest then ranked.metric end as metric,
        case
            when ranked.is_fullest
                then
                    {{ ab_shrinkage._sentence("Experiment '{ranked.experiment_id}'") | indent(16) }}
            else
                {{ ab_shrinkage._sentence("
                    Metric '{ranked.metric}' of input '{ranked.input_name}', experiment '{ranked.experiment_id}'
                ") | indent(12) }}
        end as place
    from ranked
    left join known_causes on ranked.experiment_id = known_causes.experiment_id
    where ranked.is_fullest or not ranked.affects_all_metrics
),

one_arm_strata as (
    select
        experiment_id,
        metric,
        variant as arm,
        sum(case when weight = 0 then units else 0 end) as left_out,
        sum(units) as units
    from weights
    group by experiment_id, metric, variant
)

select
    'sample_ratio_mismatch' as check_name,
    case when shares_from = 'plan' then 'error' else 'warn' end as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._sentence("
        {place}: the arms' sizes do not fit the intended split (p < 0.001), so it is untrusted. The finding {cause} has
        the likely cause, and what to declare.
    ") }} as message
from mismatches
where dimension = '' and cause is not null
union all
select
    'sample_ratio_mismatch' as check_name,
    'error' as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._sentence("
        {place}: the arms' sizes do not fit the plan's shares (p < 0.001), so it is untrusted. Look for units that one
        arm loses in assignment or logging.
    ") }} as message
from mismatches
where dimension = '' and cause is null and shares_from = 'plan'
union all
select
    'sample_ratio_mismatch' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._sentence("
        {place}: the arms' sizes do not fit equal shares (p < 0.001), so it is untrusted. Look for units that one arm
        loses. If the split was meant to be uneven, and never changed, declare each arm's share in a plan table, and
        name that table in the var shrinkage__plan.
    ") }} as message
from mismatches
where dimension = '' and cause is null and shares_from = 'equal'
union all
select
    'sample_ratio_mismatch' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._sentence("
        {place}: the arms' sizes do not fit those of the test's largest input, stratum by stratum (p < 0.001), so it is
        untrusted. Look for units that one arm loses in this input.
    ") }} as message
from mismatches
where dimension = '' and cause is null and shares_from = 'fullest'
union all
select
    'dimension_mismatch' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    null as arm,
    dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._sentence("
        {place}: the split between arms differs by '{dimension}' (p < 0.001), so that dimension is untrusted. Check that
        its values date from before assignment. If arms were drawn within its values, name it as `strata`.
    ") }} as message
from mismatches
where dimension <> '' and cause is null
union all
select
    'one_arm_strata' as check_name,
    case when left_out > units / 2 then 'warn' else 'info' end as severity,
    experiment_id,
    metric,
    arm,
    null as dimension,
    null as segment,
    left_out as affected_rows,
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}', metric '{metric}': {#left_out} of {#units} units are in a stratum or phase that
        lacks the control or arm '{arm}', and were left out of that comparison. With many small strata, use coarser ones.
    ") }} as message
from one_arm_strata
where left_out > 0
