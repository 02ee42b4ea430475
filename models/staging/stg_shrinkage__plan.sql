-- One row per row of the plan: an arm of an experiment, from a time on.
-- depends_on: {{ ref('stg_shrinkage__inputs') }}
{%- set yes = "('true', 't', 'yes', 'y', '1', 'x')" %}
{%- set no = "('false', 'f', 'no', 'n', '0')" %}
with plan_rows as ({{ ab_shrinkage._read_plan() }}),

parsed as (
    select
        experiment_id,
        arm,
        lower(arm) as lower_arm,
        started_at as typed_start,
        min(started_at) over (partition by experiment_id) as first_start,
        min(started_at) over (partition by experiment_id, lower(arm)) as first_start_of_arm,
        ended_at,
        measured_until,
        case
            when started_at is null and started_at_text is not null then started_at_text
            when ended_at is null and ended_at_text is not null then ended_at_text
            when measured_until is null then measured_until_text
        end as unread_time,
        share as share_text,
        {{ ab_shrinkage._dialect().try_double.format("trim(replace(share, '%', ''))") }} as typed_share,
        reach as reach_text,
        {{ ab_shrinkage._dialect().try_double.format("trim(replace(reach, '%', ''))") }}
        / case when replace(reach, '%', '') <> reach then 100 else 1 end as typed_reach,
        planned_units as planned_units_text,
        -- 50.000 is fifty or fifty thousand, by country, and 1,5 is not fifteen.
        case
            when planned_units not like '%.___' and (planned_units like '%,___' or planned_units not like '%,%')
                then {{ ab_shrinkage._dialect().try_double.format("replace(replace(planned_units, ',', ''), ' ', '')") }}
        end as typed_units,
        case when lower(is_control) in {{ yes }} then true when lower(is_control) in {{ no }} then false end as is_control,
        case when lower(is_shipped) in {{ yes }} then true when lower(is_shipped) in {{ no }} then false end as is_shipped,
        case
            when lower(is_control) not in {{ yes }} and lower(is_control) not in {{ no }} then is_control
            when lower(is_shipped) not in {{ yes }} and lower(is_shipped) not in {{ no }} then is_shipped
        end as unread_flag,
        dimensions,
        primary_metric,
        guardrails,
        metrics,
        accept
    from plan_rows
    -- Spreadsheets leave blank rows behind.
    where
        coalesce(
            experiment_id, arm, is_control, is_shipped, share, started_at_text, ended_at_text, measured_until_text,
            reach, planned_units, dimensions, primary_metric, guardrails, metrics, accept
        ) is not null
),

-- A row with no start of its own takes its experiment's. If its arm has a row for that day too, blank means before it.
dated as (
    select
        *,
        case
            when typed_start is not null then typed_start
            when count(case when typed_start is null and first_start_of_arm = first_start then 1 end) over (partition by experiment_id) = 0
                then first_start
        end as started_at
    from parsed
),

counted as (
    select
        *,
        case when typed_share >= 0 and {{ ab_shrinkage._is_finite('typed_share') }} then typed_share end as share,
        case when typed_reach between 0 and 1 then typed_reach end as reach,
        case when typed_units between 1 and 1e15 and typed_units = floor(typed_units) then typed_units end as whole_units,
        count(*) over (partition by experiment_id, lower_arm, started_at) as copies,
        row_number() over (
            partition by experiment_id, lower_arm, started_at order by share_text desc nulls last, ended_at desc nulls last
        ) as copy_number
    from dated
),

experiments as (
    select
        experiment_id,
        count(distinct case when is_control then lower_arm end) as controls,
        count(distinct case when is_shipped then lower_arm end) as shipped_arms,
        count(share_text) as shares_given,
        count(share) = count(*) and sum(share) > 0 as has_shares,
        max(ended_at) as last_end
    from counted
    group by experiment_id
)

select
    counted.experiment_id,
    counted.arm,
    counted.lower_arm,
    counted.started_at,
    counted.ended_at,
    counted.measured_until,
    counted.is_control,
    counted.is_shipped,
    counted.reach,
    counted.reach is null and counted.reach_text is not null as has_unread_reach,
    counted.whole_units as planned_units,
    counted.dimensions,
    counted.primary_metric,
    counted.guardrails,
    counted.metrics,
    counted.accept,
    counted.copy_number > 1 as is_copy,
    counted.typed_start is null and counted.started_at is not null as has_borrowed_start,
    counted.unread_time is not null as has_unread_time,
    case when experiments.has_shares then counted.share end as share,
    case
        when counted.experiment_id is null or counted.arm is null then 'has no experiment_id or no arm. Fill in both on every row'
        when counted.unread_time is not null
            then 'has the date "' || counted.unread_time || '". Write a real one with its year first, such as 2026-03-02'
        when counted.copies > 1
            then 'is listed more than once. Keep one row for each experiment and arm, or give each step of a ramp its own started_at'
        when counted.unread_flag is not null then 'has the flag "' || counted.unread_flag || '". Write true or false'
        when counted.share is null and counted.share_text is not null
            then 'has the share "' || counted.share_text || '". Write a number, 0 or more, such as 0.5 or 50'
        when counted.share is null and experiments.shares_given > 0 then 'has no share, though other arms do. Give it one'
        when counted.share = 0 and not experiments.has_shares then 'has no arm with a share above 0. Give the real split'
        when counted.whole_units is null and counted.planned_units_text is not null
            then 'has the planned_units "' || counted.planned_units_text || '". Write a whole number in full, such as 500000'
        when counted.reach is null and counted.reach_text is not null
            then
                'has the reach "' || counted.reach_text
                || '". Write 0.05 or 5%, and at most 1 or 100%. A seed keeps the % only if its column_types make reach text'
        when counted.is_control and experiments.controls > 1 then 'is one of several controls. Mark only one'
        when counted.is_shipped and experiments.shipped_arms > 1 then 'is one of several shipped arms. Mark only one'
        when counted.ended_at < counted.started_at then 'ends before it starts. Correct the dates'
        when counted.measured_until < coalesce(experiments.last_end, counted.started_at)
            then 'has a measured_until before its end. Move it to ended_at or later, or leave it blank'
    end as problem
from counted
left join experiments on counted.experiment_id = experiments.experiment_id
