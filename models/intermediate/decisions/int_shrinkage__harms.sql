-- One row per harmed segment of a metric and arm, and whether it goes if its dimension's harm is left out.
with harmed as (
    select * from {{ ref('int_shrinkage__raw_ranks') }}
    where is_harmed
),

effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

designs as (
    select * from {{ ref('int_shrinkage__designs') }}
),

stakes as (
    select * from {{ ref('int_shrinkage__stakes') }}
),

crosses as (
    select * from {{ ref('stg_shrinkage__inputs') }}
)

select
    harmed.experiment_id,
    harmed.metric,
    harmed.arm,
    harmed.dimension,
    harmed.segment,
    {{ ab_shrinkage._readable_label('effects', 'crosses') }} as label,
    abs(effects.cautious_z) as z_size,
    stakes.role,
    stakes.role is not null and coalesce(designs.is_declared, true) as is_exception
from harmed
inner join effects
    on
        harmed.experiment_id = effects.experiment_id
        and harmed.metric = effects.metric
        and harmed.arm = effects.arm
        and harmed.dimension = effects.dimension
        and harmed.segment = effects.segment
inner join designs
    on
        harmed.experiment_id = designs.experiment_id
        and harmed.metric = designs.metric
        and harmed.arm = designs.arm
        and harmed.dimension = designs.dimension
left join stakes on harmed.experiment_id = stakes.experiment_id and harmed.metric = stakes.metric
left join crosses on effects.input_name = crosses.input_name and effects.dimension = crosses.dimension
