-- One row per finding about units or rows that were left out, or whose values cannot be used.
with arms as (
    select * from {{ ref('int_shrinkage__arms') }}
),

reported_effects as (
    select * from {{ ref('stg_shrinkage__effects') }}
),

crossings as (
    select distinct experiment_id from {{ ref('int_shrinkage__faults') }}
    where explains_imbalance
),

ramps as (
    select distinct experiment_id from {{ ref('stg_shrinkage__phases') }}
    where is_ramped
),

-- Each row of each input, once.
by_metric as (
    select
        input_name,
        experiment_id,
        metric,
        exclusion,
        sum(enrolled) as enrolled,
        sum(open_units) as open_units,
        sum(cut_units) as cut_units,
        sum(dropped_units) as dropped_units,
        sum(null_units) as null_units,
        sum(invalid_units) as invalid_units,
        sum(repeated_units) as repeated_units,
        sum(undated_units) as undated_units,
        sum(sum(enrolled)) over (partition by input_name, experiment_id, metric) as of_experiment,
        sum(sum(enrolled)) over (partition by input_name, metric) as of_input
    from arms
    where counts_in_findings and coalesce(exclusion, '') <> 'outside_dates'
    group by input_name, experiment_id, metric, exclusion
),

-- Every metric counts the same units again.
by_experiment as (
    select
        input_name,
        experiment_id,
        exclusion,
        max(enrolled) as enrolled,
        max(repeated_units) as repeated_units,
        max(case when experiment_id is null then of_input else of_experiment end) as total
    from by_metric
    group by input_name, experiment_id, exclusion
    union all
    select
        input_name,
        experiment_id,
        exclusion,
        count(*) as enrolled,
        0 as repeated_units,
        sum(count(*)) over (partition by input_name) as total
    from reported_effects
    group by input_name, experiment_id, exclusion
),

several_arms as (
    select
        by_experiment.*,
        case
            when crossings.experiment_id is not null
                then 'The split changed or they crossed one way: another finding has the day, and what to declare'
            when ramps.experiment_id is not null then 'Check that the steps of the ramp did not move units who were in the test already'
            else 'Check that assignment is sticky'
        end as advice
    from by_experiment
    left join crossings on by_experiment.experiment_id = crossings.experiment_id
    left join ramps on by_experiment.experiment_id = ramps.experiment_id
    where by_experiment.exclusion = 'several_arms'
)

select
    'null_ids' as check_name,
    case when enrolled > 0.01 * total then 'warn' else 'info' end as severity,
    experiment_id,
    null as metric,
    null as arm,
    null as dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': {#enrolled} of {#total} have no unit, cluster,
        experiment, metric, arm or exposure time, and were left out. Mend the logging, or filter them with
        `where`.
    ") }} as message
from by_experiment
where exclusion = 'null_ids'
union all
select
    'several_arms' as check_name,
    case when enrolled > 0.01 * total then 'warn' else 'info' end as severity,
    experiment_id,
    null as metric,
    null as arm,
    null as dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': {#enrolled} of {#total} units were seen in several
        arms, or their cluster was, and were left out. {advice}.
    ") }} as message
from several_arms
union all
select
    'not_yet_exposed' as check_name,
    'info' as severity,
    experiment_id,
    null as metric,
    null as arm,
    null as dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': {#enrolled} of {#total} units were first exposed
        after as_of, and were left out. Move as_of to include them.
    ") }} as message
from by_experiment
where exclusion = 'not_yet_exposed'
union all
select
    'repeated_unit' as check_name,
    'error' as severity,
    experiment_id,
    null as metric,
    null as arm,
    null as dimension,
    null as segment,
    repeated_units as affected_rows,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': {#repeated_units} units have more than one row. Keep
        one row for each, or use `kind: exposures` for a log.
    ") }} as message
from by_experiment
where exclusion is null and repeated_units > 0
union all
select
    'null_values' as check_name,
    'error' as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    null_units as affected_rows,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': {#null_units} of {#enrolled}
        units are null. Set `missing: zero` if null means none, or `missing: drop` if it means not measured.
    ") }} as message
from by_metric
where exclusion is null and null_units > 0
union all
select
    'invalid_value' as check_name,
    'error' as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    invalid_units as affected_rows,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': {#invalid_units} of {#enrolled}
        units have an impossible value. A conversion is 0, 1, true or false, and other values are finite. Mend
        them, or use `type: mean` for a count.
    ") }} as message
from by_metric
where exclusion is null and invalid_units > 0
union all
select
    'dropped_nulls' as check_name,
    'info' as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    dropped_units as affected_rows,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': {#dropped_units} of {#enrolled}
        units are null, and were left out as `missing: drop` asks. Check that the arm has no bearing on who is
        measured.
    ") }} as message
from by_metric
where exclusion is null and dropped_units > 0
union all
select
    'open_windows' as check_name,
    'info' as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    open_units as affected_rows,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': {#open_units} of {#enrolled}
        units have a window that is still open, and were left out. Build again when it has closed.
    ") }} as message
from by_metric
where exclusion is null and open_units > 0
union all
select
    'cut_windows' as check_name,
    case when cut_units > enrolled / 2 then 'warn' else 'info' end as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    cut_units as affected_rows,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': {#cut_units} of {#enrolled} units have
        a window that crosses the plan's end, and were left out. Shorten window_days. If the arms stayed apart after the
        end, as with an e-mail, set measured_until in the plan.
    ") }} as message
from by_metric
where exclusion is null and cut_units > 0
union all
select
    'undated_events' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    undated_units as affected_rows,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': {#undated_units} of {#enrolled}
        units have events with no time, which were not counted. Fill in the times, or filter those events with
        `where`.
    ") }} as message
from by_metric
where exclusion is null and undated_units > 0
