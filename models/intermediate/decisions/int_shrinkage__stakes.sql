-- One row per experiment and metric that its decision rests on: the primary metric, if that is known, and the guardrails.
with designs as (
    select * from {{ ref('int_shrinkage__designs') }}
),

toplines as (
    select * from {{ ref('int_shrinkage__toplines') }}
),

inputs as (
    select * from {{ ref('stg_shrinkage__inputs') }}
),

planned as (
    select
        *,
        case when list_name = 'primary_metric' then 'primary' else 'guardrail' end as role
    from {{ ref('stg_shrinkage__plan_lists') }}
    where list_name in ('primary_metric', 'guardrails')
),

planned_primaries as (
    select
        experiment_id,
        count(*) as listed
    from planned
    where role = 'primary'
    group by experiment_id
),

-- The metrics of `summaries` and `effects` are named in any letter case.
metrics as (
    select
        designs.experiment_id,
        designs.metric,
        min(designs.role) as role,
        min(inputs.listed_at) as listed_at,
        min(inputs.margin) as margin,
        count(case when inputs.has_denominator then 1 end) > 0 as has_denominator
    from designs
    left join toplines on designs.experiment_id = toplines.experiment_id and designs.metric = toplines.metric and designs.arm = toplines.arm
    left join inputs
        on
            toplines.input_name = inputs.input_name
            and lower(toplines.metric) = lower(inputs.metric)
            and (toplines.metric = inputs.metric or not inputs.is_measured_here)
    group by designs.experiment_id, designs.metric
),

ranked as (
    select
        *,
        count(*) over (partition by experiment_id, role) as rivals,
        row_number() over (
            partition by experiment_id, role order by listed_at asc nulls last, {{ ab_shrinkage._by_code_point('metric') }} asc
        ) as place
    from metrics
),

-- Where the plan names no primary metric, it is the first listed one that is no guardrail, or the only one.
measured as (
    select
        ranked.experiment_id,
        ranked.metric,
        ranked.margin,
        ranked.has_denominator,
        case
            when ranked.role = 'guardrail' then 'guardrail'
            when ranked.place > 1 or planned_primaries.listed > 1 then null
            when ranked.role = 'primary' then 'primary'
            when planned_primaries.listed is null and (ranked.listed_at is not null or ranked.rivals = 1) then 'primary'
        end as role
    from ranked
    left join planned_primaries on ranked.experiment_id = planned_primaries.experiment_id
)

select
    experiment_id,
    metric,
    role,
    margin,
    has_denominator
from measured
where role is not null
union all
-- A name that the plan gives and no input has. A misspelt guardrail must not pass for one that holds.
select
    planned.experiment_id,
    planned.item as metric,
    planned.role,
    null as margin,
    false as has_denominator
from planned
left join planned_primaries on planned.experiment_id = planned_primaries.experiment_id
left join metrics on planned.experiment_id = metrics.experiment_id and planned.item_key = {{ ab_shrinkage._list_key('metrics.metric') }}
where metrics.metric is null and (planned.role = 'guardrail' or planned_primaries.listed = 1)
