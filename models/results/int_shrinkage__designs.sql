-- One row per experiment and dimension: whether it can be trusted, how long it ran, and whether it was declared.
{% set day = days_in_micros(1) %}

with dimensions as (
    select distinct
        experiment_id,
        dimension
    from {{ ref('int_shrinkage__effects') }}
),

balance as (
    select * from {{ ref('int_shrinkage__trust') }}
),

planned as (
    select
        dimensions.experiment_id,
        dimensions.dimension,
        min(plan_arms.started_at) as started_at,
        min(plan_arms.ended_at) as ended_at,
        max(case
            when plan_arms.dimensions is null then null
            when
                replace(plan_arms.dimensions, ',' || replace(lower(dimensions.dimension), ' ', '') || ',', '')
                <> plan_arms.dimensions
                then 1
            else 0
        end) = 1 as is_declared
    from dimensions
    left join {{ ref('stg_shrinkage__plan') }} as plan_arms on dimensions.experiment_id = plan_arms.experiment_id
    group by dimensions.experiment_id, dimensions.dimension
),

observed as (
    select
        experiment_id,
        min(first_seen) as first_seen,
        max(last_seen) as last_seen,
        sum(enrolled) as enrolled
    from {{ ref('int_shrinkage__assignments') }}
    where dimension = ''
    group by experiment_id
)

select
    planned.experiment_id,
    planned.dimension,
    planned.is_declared,
    observed.enrolled,
    own.p_value as srm_p_value,
    coalesce(own.is_mismatch, false) as is_mismatch,
    not coalesce(own.is_mismatch or overall.is_mismatch, false) as is_trusted,
    -- Whole days, less the hour that a change of clocks can add.
    ceil((
        coalesce(planned.ended_at, observed.last_seen, {{ checked_time('now', run_started_at or '1970-01-01') }})
        - coalesce(planned.started_at, observed.first_seen)
    ) / {{ day }} - 0.042) as days_run
from planned
left join observed on planned.experiment_id = observed.experiment_id
left join balance as own on {{ same('planned', 'own', ['experiment_id', 'dimension']) }}
left join balance as overall on planned.experiment_id = overall.experiment_id and overall.dimension = ''
