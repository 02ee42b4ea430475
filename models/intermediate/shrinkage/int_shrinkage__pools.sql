-- One row per experiment, metric, arm and dimension, with its count of segments. The whole test is a pool of one.
with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

pools as (
    select
        experiment_id,
        metric,
        arm,
        dimension,
        confidence,
        build_id,
        min(scale) as scale,
        min(direction) as direction,
        count(case when not is_rate then 1 end) = 0 as is_rate,
        count(*) as all_segments
    from effects
    group by experiment_id, metric, arm, dimension, confidence, build_id
)

select
    pools.experiment_id,
    pools.metric,
    pools.arm,
    pools.dimension,
    pools.scale,
    pools.direction,
    pools.is_rate,
    pools.all_segments,
    pools.all_segments > build.most_segments as is_oversized,
    pools.confidence,
    pools.build_id
from pools
cross join build
