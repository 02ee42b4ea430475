-- One row per input, experiment and phase in which the split between arms changed, with the day that stands out most.
{%- set whole_phase = 'partition by input_name, experiment_id, phase, lower_arm' %}
{%- set from_this_day = whole_phase ~ ' order by entry_day desc' %}
with entries as (
    select
        input_name,
        experiment_id,
        coalesce(phase, 1) as phase,
        coalesce(stratum, '') as stratum,
        tallied_day as entry_day,
        arm,
        tallied as entered
    from {{ ref('stg_shrinkage__totals') }}
    where tally = 'entries'
),

shares as (
    select
        input_name,
        experiment_id,
        phase,
        stratum,
        lower(arm) as lower_arm,
        min(arm) as arm,
        sum(entered) / sum(sum(entered)) over (partition by input_name, experiment_id, phase, stratum) as share
    from entries
    group by input_name, experiment_id, phase, stratum, lower(arm)
),

-- How many more an arm got on a day than its share of their strata would give it.
days as (
    select
        entries.input_name,
        entries.experiment_id,
        entries.phase,
        entries.entry_day,
        shares.lower_arm,
        min(shares.arm) as arm,
        sum(entries.entered) as entered,
        sum(case when lower(entries.arm) = shares.lower_arm then entries.entered else 0 end) as in_arm,
        sum(entries.entered * (case when lower(entries.arm) = shares.lower_arm then 1 else 0 end - shares.share)) as excess,
        sum(entries.entered * shares.share * (1 - shares.share)) as variance
    from entries
    inner join shares
        on
            entries.input_name = shares.input_name
            and entries.experiment_id = shares.experiment_id
            and entries.phase = shares.phase
            and entries.stratum = shares.stratum
    group by entries.input_name, entries.experiment_id, entries.phase, entries.entry_day, shares.lower_arm
),

totalled as (
    select
        *,
        count(*) over (partition by input_name, experiment_id) as tests,
        count(*) over ({{ whole_phase }}) as days_in_phase,
        sum(entered) over ({{ whole_phase }}) as all_entered,
        sum(in_arm) over ({{ whole_phase }}) as all_in_arm,
        sum(variance) over ({{ whole_phase }}) as all_variance,
        -- The floor keeps a day with few units from raising an alarm alone.
        sum(excess * excess / greatest(variance, 5)) over ({{ whole_phase }}) as chi_square,
        sum(entered) over ({{ from_this_day }}) as entered_since,
        sum(in_arm) over ({{ from_this_day }}) as in_arm_since,
        sum(excess) over ({{ from_this_day }}) as excess_since,
        sum(variance) over ({{ from_this_day }}) as variance_since,
        lead(entry_day) over ({{ from_this_day }}) as eve,
        lead(entered) over ({{ from_this_day }}) as eve_entered,
        lead(in_arm) over ({{ from_this_day }}) as eve_in_arm,
        lead(excess) over ({{ from_this_day }}) as eve_excess,
        lead(variance) over ({{ from_this_day }}) as eve_variance
    from days
),

-- A ramp or a rollout changes the split from a day on. An outage changes it for one day.
kinds as (
    select true as is_lasting
    union all
    select false as is_lasting
),

spans as (
    select
        totalled.*,
        kinds.is_lasting,
        case when kinds.is_lasting then totalled.entered_since else totalled.entered end as span_entered,
        case when kinds.is_lasting then totalled.in_arm_since else totalled.in_arm end as span_in_arm,
        case when kinds.is_lasting then totalled.excess_since else totalled.excess end as span_excess,
        case when kinds.is_lasting then totalled.variance_since else totalled.variance end as span_variance
    from totalled
    cross join kinds
    where totalled.days_in_phase > 1 and totalled.all_variance > 0
),

-- By Bernstein's inequality, chance gives this much evidence less than 2 * exp(-evidence) of the time.
weighed as (
    select
        *,
        span_excess * span_excess / (2 * span_variance * (1 - span_variance / all_variance) + (2 * abs(span_excess) + 1) / 3) as evidence,
        2 / {{ ab_shrinkage._cast_to('double', '9 * (days_in_phase - 1)') }} as cube_root_variance
    from spans
    where span_entered < all_entered
),

judged as (
    select
        *,
        -- Where no day stands out, the days together can still vary too much. This is Wilson and Hilferty's limit.
        count(case
            when evidence > ln(2000.0 * tests) then 1
            when chi_square > (days_in_phase - 1) * power(1 - cube_root_variance + 3.3 * sqrt(cube_root_variance), 3) then 1
        end) over (partition by input_name, experiment_id, phase) > 0 as has_changed,
        row_number() over (
            partition by input_name, experiment_id, phase
            order by
                floor(1000 * evidence) desc,
                is_lasting desc,
                entry_day asc,
                sign(span_excess) desc,
                {{ ab_shrinkage._by_code_point('lower_arm') }} asc
        ) as prominence
    from weighed
),

prominent as (
    select
        *,
        nullif(all_entered - span_entered - eve_entered, 0) as earlier_entered
    from judged
    where has_changed and prominence = 1
),

-- A change late in a day stands out from the next day on. Its eve is then already unlike the days before.
dated as (
    select
        *,
        is_lasting and coalesce(
            sign(span_excess) * (eve_excess / eve_entered + (span_excess + eve_excess) / earlier_entered)
            > 3.3 * sqrt(greatest(eve_variance, 5) / eve_entered * (1 / eve_entered + 1 / earlier_entered)),
            false
        ) as began_on_eve
    from prominent
),

changes as (
    select
        *,
        case when began_on_eve then eve else entry_day end as change_day,
        100 * span_in_arm / span_entered as percent_then,
        case
            when began_on_eve then 100 * (all_in_arm - span_in_arm - eve_in_arm) / earlier_entered
            else 100 * (all_in_arm - span_in_arm) / (all_entered - span_entered)
        end as percent_otherwise
    from dated
)

select
    'changing_split' as check_name,
    'warn' as severity,
    experiment_id,
    {{ ab_shrinkage._cast_to('text', 'null') }} as metric,
    arm,
    all_entered as affected_rows,
    true as breaks_trust,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': arm '{arm}' got {#percent_otherwise}% of new units before
        {change_day} (UTC), and {#percent_then}% afterwards, so the test is untrusted. For a ramp, give each arm a row in
        the plan for each step, with its own started_at and share. For a rollout, set ended_at. For a restart, set
        started_at. Give the time of day too, unless it was midnight.
    ") }} as message
from changes
where is_lasting
union all
select
    'changing_split' as check_name,
    'warn' as severity,
    experiment_id,
    {{ ab_shrinkage._cast_to('text', 'null') }} as metric,
    arm,
    all_entered as affected_rows,
    true as breaks_trust,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}': the split differs between days, so the test is untrusted.
        Most of all, arm '{arm}' got {#percent_then}% of new units on {change_day} (UTC), and {#percent_otherwise}% on
        other days. Look for an outage in assignment or logging. If the split was changed on purpose, give each arm a row
        in the plan for each step, with its own started_at and share.
    ") }} as message
from changes
where not is_lasting
