-- One row per segment, with what shrinkage reads. A pool past the limit never reaches Python.
-- The findings come first, so that building any one table also reports them.
-- depends_on: {{ ref('int_shrinkage__findings') }}
with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
    where dimension <> ''
),

designs as (
    select * from {{ ref('int_shrinkage__designs') }}
),

oversized as (
    select * from {{ ref('int_shrinkage__pools') }}
    where is_oversized
)

select
    effects.experiment_id,
    effects.metric,
    effects.arm,
    effects.dimension,
    effects.segment,
    effects.margin_1,
    effects.margin_2,
    effects.margin_3,
    effects.segment_position,
    effects.scale,
    effects.is_rate,
    effects.direction,
    effects.raw_effect,
    effects.p_value,
    effects.effect,
    effects.se,
    effects.control_count,
    effects.variant_count,
    effects.denominator,
    effects.control_mean,
    effects.variant_mean,
    effects.control_variance,
    effects.variant_variance,
    designs.is_trusted,
    designs.state = 'finished' as is_finished
from effects
inner join designs
    on
        effects.experiment_id = designs.experiment_id
        and effects.metric = designs.metric
        and effects.arm = designs.arm
        and effects.dimension = designs.dimension
left join oversized
    on
        effects.experiment_id = oversized.experiment_id
        and effects.metric = oversized.metric
        and effects.arm = oversized.arm
        and effects.dimension = oversized.dimension
where oversized.metric is null
