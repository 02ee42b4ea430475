-- One row per input and experiment whose units crossed between arms mostly in one direction, with the day that began.
{%- set from_this_day = 'partition by input_name, experiment_id, phase, arm order by first_day desc' %}
with tallies as (
    select
        input_name,
        experiment_id,
        coalesce(phase, 1) as phase,
        tally,
        tallied_day,
        arm,
        tallied
    from {{ ref('stg_shrinkage__totals') }}
    where tally in ('entries', 'crossings')
),

arms as (
    select
        input_name,
        experiment_id,
        phase,
        lower(arm) as lower_arm,
        min(arm) as arm,
        sum(sum(tallied)) over (partition by input_name, experiment_id, phase) as entered,
        sum(tallied) / sum(sum(tallied)) over (partition by input_name, experiment_id, phase) as share
    from tallies
    where tally = 'entries'
    group by input_name, experiment_id, phase, lower(arm)
),

-- With no rollout, an arm's part of the crossers is its share (stray rows), or that of two fresh draws, or in between.
fair_parts as (
    select
        *,
        share * (1 - share) / sum(share * (1 - share)) over (partition by input_name, experiment_id, phase) as redrawn_share
    from arms
    where share < 1
),

-- For each day, those who crossed on it or later, and how many of them left this arm.
days as (
    select
        fair_parts.input_name,
        fair_parts.experiment_id,
        fair_parts.phase,
        fair_parts.arm,
        fair_parts.entered,
        tallies.tallied_day as first_day,
        least(fair_parts.share, fair_parts.redrawn_share) as least_part,
        greatest(fair_parts.share, fair_parts.redrawn_share) as most_part,
        sum(tallies.tallied) as crossed,
        sum(case when lower(tallies.arm) = fair_parts.lower_arm then tallies.tallied else 0 end) as left_arm
    from fair_parts
    inner join tallies
        on
            fair_parts.input_name = tallies.input_name
            and fair_parts.experiment_id = tallies.experiment_id
            and fair_parts.phase = tallies.phase
    where tallies.tally = 'crossings'
    group by
        fair_parts.input_name, fair_parts.experiment_id, fair_parts.phase, fair_parts.arm, fair_parts.entered,
        fair_parts.share, fair_parts.redrawn_share, tallies.tallied_day
),

since as (
    select
        *,
        count(*) over (partition by input_name, experiment_id) as tests,
        sum(crossed) over ({{ from_this_day }}) as crossers,
        sum(left_arm) over ({{ from_this_day }}) as leavers,
        sum(left_arm) over ({{ from_this_day }}) / sum(crossed) over ({{ from_this_day }}) as part
    from days
),

lopsided as (
    select
        *,
        case when part < least_part then least_part else most_part end as fair_part
    from since
    -- A handful of testers who were moved by hand cannot bias a large test.
    where part not between least_part and most_part and crossers >= 0.001 * entered
),

-- By Chernoff's bound, chance gives this much evidence less than exp(-evidence) of the time.
weighed as (
    select
        *,
        case when part > 0 then leavers * ln(part / fair_part) else 0 end
        + case when part < 1 then (crossers - leavers) * ln((1 - part) / (1 - fair_part)) else 0 end as evidence
    from lopsided
),

ranked as (
    select
        *,
        first_value(first_day) over (
            partition by input_name, experiment_id, phase order by floor(1000 * evidence) desc, first_day asc
        ) as began_on
    from weighed
    where evidence > ln(1000.0 * tests)
),

crossings as (
    select
        *,
        row_number() over (
            partition by input_name, experiment_id
            order by began_on asc, floor(1000 * evidence) desc, part desc, {{ ab_shrinkage._by_code_point('arm') }} asc, phase asc
        ) as prominence
    from ranked
    where first_day = began_on
)

select
    'one_way_crossing' as check_name,
    'warn' as severity,
    experiment_id,
    {{ ab_shrinkage._cast_to('text', 'null') }} as metric,
    arm,
    crossers as affected_rows,
    true as breaks_trust,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': from {began_on} (UTC), {#crossers} units turned up in a
        second arm, and {#leavers} of them came from '{arm}'. That is lopsided, so the test is untrusted. After a
        rollout, set ended_at in the plan to that time. After a restart that drew the arms again, set started_at. If an
        arm is only a placeholder, list the real ones in the plan.
    ") }} as message
from crossings
where prominence = 1
