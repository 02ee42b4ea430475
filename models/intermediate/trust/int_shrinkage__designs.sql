-- One row per experiment and dimension: whether it can be trusted, how long it ran, and whether it was declared.
with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

assignments as (
    select * from {{ ref('int_shrinkage__assignments') }}
),

balance as (
    select * from {{ ref('int_shrinkage__balance') }}
),

plan_arms as (
    select * from {{ ref('stg_shrinkage__plan') }}
),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

dimensions as (
    select distinct
        experiment_id,
        dimension,
        ',' || replace(lower(dimension), ' ', '') || ',' as as_listed
    from effects
),

planned as (
    select
        dimensions.experiment_id,
        dimensions.dimension,
        min(plan_arms.start_day) as start_day,
        min(plan_arms.end_day) as end_day,
        -- Engines differ on how to search text, but taking the name out changes the list only if it was there.
        max(case
            when replace(plan_arms.dimensions, dimensions.as_listed, '') <> plan_arms.dimensions then 1
            when plan_arms.dimensions is not null then 0
        end) = 1 as is_declared
    from dimensions
    left join plan_arms on dimensions.experiment_id = plan_arms.experiment_id
    group by dimensions.experiment_id, dimensions.dimension
),

observed as (
    select
        experiment_id,
        min(first_seen_day) as first_seen_day,
        max(last_seen_day) as last_seen_day,
        sum(enrolled) as enrolled
    from assignments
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
    ceil(
        coalesce(planned.end_day, observed.last_seen_day, build.build_day)
        - coalesce(planned.start_day, observed.first_seen_day) - 0.042
    ) as days_run
from planned
cross join build
left join observed on planned.experiment_id = observed.experiment_id
left join balance as own on planned.experiment_id = own.experiment_id and planned.dimension = own.dimension
left join balance as overall on planned.experiment_id = overall.experiment_id and overall.dimension = ''
