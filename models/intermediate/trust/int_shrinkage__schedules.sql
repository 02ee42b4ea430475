-- One row per experiment that has a result: when it ran, and whether it still does.
with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

planned as (
    select distinct
        experiment_id,
        started_at,
        ended_at
    from {{ ref('stg_shrinkage__phases') }}
),

sizes as (
    select
        experiment_id,
        max(planned_units) as planned_units
    from {{ ref('stg_shrinkage__plan') }}
    group by experiment_id
),

logged as (
    select
        experiment_id,
        min(first_seen_at) as first_seen_at,
        max(last_seen_at) as last_seen_at,
        max(as_of) as as_of
    from {{ ref('stg_shrinkage__totals') }}
    where tally = 'span'
    group by experiment_id
),

experiments as (
    select distinct experiment_id from effects
),

-- In days since 1970.
days as (
    select
        experiments.experiment_id,
        planned.ended_at,
        sizes.planned_units,
        planned.started_at is not null or planned.ended_at is not null as has_dates,
        coalesce(planned.started_at, logged.first_seen_at) as started_at,
        {{ ab_shrinkage._day_number('coalesce(planned.started_at, logged.first_seen_at)') }} as start_day,
        {{ ab_shrinkage._day_number('planned.ended_at') }} as end_day,
        {{ ab_shrinkage._day_number('logged.last_seen_at') }} as last_seen_day,
        coalesce({{ ab_shrinkage._day_number('logged.as_of') }}, build.build_day) as today
    from experiments
    cross join build
    left join planned on experiments.experiment_id = planned.experiment_id
    left join sizes on experiments.experiment_id = sizes.experiment_id
    left join logged on experiments.experiment_id = logged.experiment_id
)

select
    experiment_id,
    started_at,
    ended_at,
    planned_units,
    case
        when end_day <= today then 'finished'
        when has_dates or last_seen_day >= today - 7 then 'running'
        else 'finished'
    end as state,
    -- Whole days, less the hour that a change of clocks can add.
    ceil(case when end_day <= today then end_day else coalesce(last_seen_day, today) end - start_day - 0.042) as days_run
from days
