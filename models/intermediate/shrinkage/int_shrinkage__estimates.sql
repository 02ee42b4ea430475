-- One row per segment, with what shrinkage reads. A pool past the limit never reaches Python.
-- The findings come first, so that building any one table also reports them.
-- depends_on: {{ ref('int_shrinkage__findings') }}
with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
    where dimension <> ''
),

pools as (
    select * from {{ ref('int_shrinkage__pools') }}
    where not is_oversized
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
    effects.is_proportion,
    effects.direction,
    effects.raw_effect,
    effects.cautious_z,
    effects.cautious_p_value,
    pools.harm_level,
    effects.effect,
    effects.se,
    effects.control_effective_count,
    effects.variant_effective_count,
    effects.denominator,
    effects.control_mean,
    effects.variant_mean,
    effects.control_effective_variance,
    effects.variant_effective_variance,
    pools.is_trusted,
    pools.is_finished
from effects
inner join pools
    on
        effects.experiment_id = pools.experiment_id
        and effects.metric = pools.metric
        and effects.arm = pools.arm
        and effects.dimension = pools.dimension
