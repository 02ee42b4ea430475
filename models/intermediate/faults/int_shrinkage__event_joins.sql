-- One row per finding about events that did not reach a unit, or may have reached the wrong one.
{%- set same_metric = 'partition by joined.input_name, joined.metric' %}
with tallies as (
    select * from {{ ref('stg_shrinkage__totals') }}
    where tally in ('events', 'twins', 'rounded_ids')
),

joined as (
    select
        input_name,
        experiment_id,
        metric,
        sum(enrolled) as units,
        coalesce(sum(joined_events), 0) as joined_events
    from {{ ref('int_shrinkage__unit_cells') }}
    where dimension = '' and coalesce(exclusion, '') <> 'outside_dates'
    group by input_name, experiment_id, metric
),

events as (
    select
        joined.*,
        tallies.tallied_name as event_table,
        tallies.tallied as events_with_id,
        tallies.filtered_events,
        tallies.events_without_id,
        -- How many would join at the rate of the input's other tests. A small or new test can have none by chance.
        tallies.tallied * joined.units * nullif(sum(joined.joined_events) over ({{ same_metric }}), 0)
        / sum(case when joined.joined_events > 0 then tallies.tallied * joined.units end) over ({{ same_metric }}) as expected_joins
    from joined
    inner join tallies
        on joined.input_name = tallies.input_name and joined.experiment_id = tallies.experiment_id and joined.metric = tallies.metric
),

judged as (
    select
        *,
        events_with_id > 0 and joined_events = 0 and coalesce(expected_joins > 7, true) as is_unmatched
    from events
),

rounded as (
    select
        input_name,
        experiment_id,
        metric,
        coalesce(events_with_rounded_id, tallied) as ids,
        case when tally = 'events' then 'events in ' || tallied_name else 'units' end as holders
    from tallies
    where tally = 'rounded_ids' or events_with_rounded_id > 0
),

-- Metrics that read one table count the same events.
unexposed as (
    select
        input_name,
        experiment_id,
        event_table,
        max(events_with_id - joined_events) as unexposed_events
    from judged
    where events_with_id > joined_events and not is_unmatched
    group by input_name, experiment_id, event_table
)

select
    'unmatched_events' as check_name,
    'error' as severity,
    experiment_id,
    metric,
    {{ ab_shrinkage._cast_to('text', 'null') }} as arm,
    events_with_id as affected_rows,
    true as breaks_trust,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': '{event_table}' has {#events_with_id}
        events on the days of the test, and none has the id of one of its units, so the metric is untrusted. Check that
        `unit` names the same kind of id in both tables, or link the two kinds with `identity`.
    ") }} as message
from judged
where is_unmatched
union all
select
    'null_event_ids' as check_name,
    case when events_without_id > 0.01 * filtered_events then 'warn' else 'info' end as severity,
    experiment_id,
    metric,
    {{ ab_shrinkage._cast_to('text', 'null') }} as arm,
    events_without_id as affected_rows,
    events_without_id > filtered_events / 2 as breaks_trust,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': {#events_without_id} of
        {#filtered_events} events in '{event_table}' on the days of the test have no id, and were not counted. Above
        half, the metric is untrusted. Fill in the ids. If they are not from the test's units, filter them with `where`.
    ") }} as message
from judged
where events_without_id > 0
union all
select
    'unexposed_events' as check_name,
    'info' as severity,
    experiment_id,
    {{ ab_shrinkage._cast_to('text', 'null') }} as metric,
    {{ ab_shrinkage._cast_to('text', 'null') }} as arm,
    unexposed_events as affected_rows,
    false as breaks_trust,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': {#unexposed_events} events in '{event_table}' on the days of
        the test belong to none of its units. That is as it should be if not everyone was in the test.
    ") }} as message
from unexposed
union all
select
    'unmatched_events' as check_name,
    'error' as severity,
    experiment_id,
    metric,
    null as arm,
    ids as affected_rows,
    true as breaks_trust,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': {#ids} {holders} have an id written like 1.23457E+11, which
        has lost its last digits. What rests on them is untrusted. Load the ids again from their source, as text.
    ") }} as message
from rounded
union all
select
    'unmatched_events' as check_name,
    'error' as severity,
    experiment_id,
    null as metric,
    null as arm,
    tallied as affected_rows,
    false as breaks_trust,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': {#tallied} ids differ from another only in leading zeros or
        spaces, such as '{tallied_name}'. Each got only the events with its own spelling. If they are one, spell them
        alike. If they are not, put this check under `accept` in the plan.
    ") }} as message
from tallies
where tally = 'twins'
