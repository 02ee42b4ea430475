-- One row per planned experiment and arm, with what the plan says of the whole experiment on each.
-- depends_on: {{ ref('stg_shrinkage__inputs') }}
{%- set yes = "('true', 't', 'yes', 'y', '1', 'x')" %}
{%- set no = "('false', 'f', 'no', 'n', '0')" %}
with plan_rows as ({{ ab_shrinkage._read_plan() }}),

parsed as (
    select
        experiment_id,
        arm,
        start_day,
        end_day,
        share as share_text,
        {{ ab_shrinkage._dialect().try_double.format("trim(replace(share, '%', ''))") }} as share,
        case when lower(is_control) in {{ yes }} then 1 when lower(is_control) in {{ no }} then 0 end as control_flag,
        case when lower(is_shipped) in {{ yes }} then 1 when lower(is_shipped) in {{ no }} then 0 end as shipped_flag,
        case
            when lower(is_control) not in {{ yes }} and lower(is_control) not in {{ no }} then is_control
            when lower(is_shipped) not in {{ yes }} and lower(is_shipped) not in {{ no }} then is_shipped
        end as unread_flag,
        ',' || replace(replace(lower(dimensions), ';', ','), ' ', '') || ',' as dimensions
    from plan_rows
    -- Spreadsheets leave blank rows behind.
    where coalesce(experiment_id, arm, is_control, is_shipped, share, dimensions) is not null
),

arms as (
    select
        experiment_id,
        lower(arm) as lower_arm,
        min(arm) as arm,
        count(*) as copies,
        min(start_day) as start_day,
        max(end_day) as end_day,
        max(case when share >= 0 and {{ ab_shrinkage._is_finite('share') }} then share end) as share,
        max(share_text) as share_text,
        max(control_flag) as control_flag,
        max(shipped_flag) as shipped_flag,
        max(unread_flag) as unread_flag,
        max(dimensions) as dimensions
    from parsed
    group by experiment_id, lower(arm)
),

experiments as (
    select
        experiment_id,
        min(start_day) as start_day,
        max(end_day) as end_day,
        sum(control_flag) as controls,
        sum(shipped_flag) as shipped_arms,
        count(share_text) as shares_given,
        count(share) = count(*) and sum(share) > 0 as has_shares
    from arms
    group by experiment_id
)

select
    arms.experiment_id,
    arms.arm,
    arms.lower_arm,
    arms.dimensions,
    experiments.start_day,
    experiments.end_day,
    arms.control_flag = 1 as is_control,
    arms.shipped_flag = 1 as is_shipped,
    case when experiments.has_shares then arms.share end as share,
    case
        when arms.experiment_id is null or arms.arm is null then 'has no experiment_id or no arm. Fill in both on every row'
        when arms.copies > 1 then 'is listed more than once. Keep one row for each experiment and arm'
        when arms.unread_flag is not null then 'has the flag "' || arms.unread_flag || '". Write true or false'
        when arms.share is null and arms.share_text is not null
            then 'has the share "' || arms.share_text || '". Write a number, 0 or more, such as 0.5 or 50'
        when arms.share is null and experiments.shares_given > 0 then 'has no share, though other arms do. Give it one'
        when arms.share = 0 and not experiments.has_shares then 'has no arm with a share above 0. Give the real split'
        when arms.control_flag = 1 and experiments.controls > 1 then 'is one of several controls. Mark only one'
        when arms.shipped_flag = 1 and experiments.shipped_arms > 1 then 'is one of several shipped arms. Mark only one'
        when experiments.end_day < experiments.start_day then 'ends before it starts. Correct the dates'
    end as problem
from arms
left join experiments on arms.experiment_id = experiments.experiment_id
