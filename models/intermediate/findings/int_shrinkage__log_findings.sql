-- One row per finding about what a scan passed over: exposures outside the dates, placeholder arms and repeated ids.
with tallies as (
    select * from {{ ref('stg_shrinkage__totals') }}
    where tally is not null
),

-- Each metric counts the units again.
units as (
    select
        input_name,
        experiment_id,
        sum(case when exclusion = 'outside_dates' then enrolled else 0 end) / count(distinct metric) as outside_units,
        count(case when exclusion is null then 1 end) > 0 as has_units_left
    from {{ ref('int_shrinkage__unit_cells') }}
    where dimension = ''
    group by input_name, experiment_id
),

starts as (
    select distinct
        experiment_id,
        started_at
    from {{ ref('stg_shrinkage__phases') }}
),

outside_dates as (
    select
        units.*,
        units.has_units_left or starts.started_at > tallies.as_of as is_expected,
        tallies.tallied as exposures
    from tallies
    inner join units on tallies.input_name = units.input_name and tallies.experiment_id = units.experiment_id
    inner join starts on tallies.experiment_id = starts.experiment_id
    where tallies.tally = 'outside_dates'
),

open_ended as (
    select
        *,
        {{ ab_shrinkage._day_text('last_seen_at') }} as last_day,
        {{ ab_shrinkage._day_number('as_of') }} - {{ ab_shrinkage._day_number('last_seen_at') }} as days_since
    from tallies
    where tally = 'events' and not has_end
)

select
    'outside_dates' as check_name,
    case when is_expected then 'info' else 'warn' end as severity,
    experiment_id,
    null as metric,
    null as arm,
    null as dimension,
    null as segment,
    exposures as affected_rows,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': {#exposures} exposures are outside the plan's dates, and were not
        read. That leaves out {#outside_units} units that have no other. If that is not meant, correct started_at
        and ended_at.
    ") }} as message
from outside_dates
union all
select
    'open_ended' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    filtered_events as affected_rows,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': it has no window, and is still counting
        events {#days_since} days after the last exposure, on {last_day}. After a rollout that dilutes the effect. Set
        ended_at in the plan, or give the metric window_days.
    ") }} as message
from open_ended
where days_since >= 28
union all
select
    'unplanned_arm' as check_name,
    'warn' as severity,
    experiment_id,
    null as metric,
    arm,
    null as dimension,
    null as segment,
    tallied as affected_rows,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': {#tallied} units were also logged in arm '{arm}', which the
        plan does not know. Those rows were ignored, and the units count in their planned arm. If it is a real arm, add
        it to the plan. If it is a placeholder, filter it with `where`.
    ") }} as message
from tallies
where tally = 'placeholders'
union all
select
    'repeated_key' as check_name,
    'error' as severity,
    experiment_id,
    null as metric,
    null as arm,
    dimension,
    null as segment,
    tallied as affected_rows,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': {#tallied} units have more than one row in
        '{tallied_name}', so dimension '{dimension}' has no numbers. Keep one row for each id, or use `history` for a
        snapshot.
    ") }} as message
from tallies
where tally = 'repeated_ids'
