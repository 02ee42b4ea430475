-- One row per planned experiment and arm, with what the plan says of the whole experiment on each.
{% set place = 'shrinkage__plan' %}
{% set table = find_table(place, settings().plan) if settings().plan %}
{% set typed_by_hand = ['experiment_id', 'arm', 'is_control', 'is_shipped', 'share', 'dimensions'] %}
{% set yes = "('true', 't', 'yes', 'y', '1', 'x')" %}
{% set no = "('false', 'f', 'no', 'n', '0')" %}

with plan_rows as (
    select
        {% for name in typed_by_hand %}
            {{ label(find_column(table, place, name, optional=loop.index > 2)) if table else typed('null', 'text') }}
                as {{ name }},
        {% endfor %}
        {% for name in ['started_at', 'ended_at'] %}
            {{ typed(micros(find_column(table, place, name, 'time', true)) if table else 'null', 'double') }}
                as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
    {% if table %}from {{ table.relation }}{% endif %}
),

parsed as (
    select
        experiment_id,
        arm,
        started_at,
        ended_at,
        share as share_text,
        {{ dialect().try_double.format("trim(replace(share, '%', ''))") }} as share,
        {% for name in ['is_control', 'is_shipped'] %}
            case when lower({{ name }}) in {{ yes }} then 1 when lower({{ name }}) in {{ no }} then 0 end as {{ name }},
            case
                when lower({{ name }}) not in {{ yes }} and lower({{ name }}) not in {{ no }} then {{ name }}
            end as unread_{{ name }},
        {% endfor %}
        ',' || replace(replace(lower(dimensions), ';', ','), ' ', '') || ',' as dimensions
    from plan_rows
    -- Spreadsheets leave blank rows behind.
    where coalesce({{ typed_by_hand | join(', ') }}) is not null
),

arms as (
    select
        experiment_id,
        lower(arm) as arm_key,
        min(arm) as arm,
        count(*) as copies,
        min(started_at) as started_at,
        max(ended_at) as ended_at,
        max(case when share >= 0 and {{ is_finite('share') }} then share end) as share,
        max(share_text) as share_text,
        max(is_control) as is_control,
        max(is_shipped) as is_shipped,
        max(coalesce(unread_is_control, unread_is_shipped)) as unread_flag,
        max(dimensions) as dimensions
    from parsed
    group by experiment_id, lower(arm)
),

experiments as (
    select
        experiment_id,
        min(started_at) as started_at,
        max(ended_at) as ended_at,
        min(case when is_control = 1 then arm_key end) as planned_control,
        sum(is_control) as controls,
        sum(is_shipped) as shipped_arms,
        count(share_text) as shares_given,
        count(share) = count(*) and sum(share) > 0 as has_shares
    from arms
    group by experiment_id
)

select
    arms.experiment_id,
    arms.arm,
    arms.arm_key,
    arms.dimensions,
    experiments.planned_control,
    experiments.started_at,
    experiments.ended_at,
    arms.is_shipped = 1 as is_shipped,
    case when experiments.has_shares then arms.share end as share,
    case
        when arms.experiment_id is null or arms.arm is null then 'has no experiment_id or no arm. Fill in both on every row'
        when arms.copies > 1 then 'is listed more than once. Keep one row for each experiment and arm'
        when arms.unread_flag is not null then 'has the flag "' || arms.unread_flag || '". Write true or false'
        when arms.share is null and arms.share_text is not null
            then 'has the share "' || arms.share_text || '". Write a number, 0 or more, such as 0.5 or 50'
        when arms.share is null and experiments.shares_given > 0 then 'has no share, though other arms do. Give it one'
        when arms.share = 0 and not experiments.has_shares then 'has no arm with a share above 0. Give the real split'
        when arms.is_control = 1 and experiments.controls > 1 then 'is one of several controls. Mark only one'
        when arms.is_shipped = 1 and experiments.shipped_arms > 1 then 'is one of several shipped arms. Mark only one'
        when experiments.ended_at < experiments.started_at then 'ends before it starts. Correct the dates'
    end as problem
from arms
left join experiments on arms.experiment_id = experiments.experiment_id
