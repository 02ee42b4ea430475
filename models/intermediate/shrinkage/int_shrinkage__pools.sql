-- One row per experiment, metric, arm and dimension, with its count of segments. The whole test is a pool of one.
with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

designs as (
    select * from {{ ref('int_shrinkage__designs') }}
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
        count(*) as all_segments,
        sum(case when dimension <> '' and count(p_value) > 0 then 1 else 0 end) over (partition by experiment_id) as tested_pools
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
    designs.is_trusted,
    designs.state = 'finished' as is_finished,
    pools.all_segments,
    pools.all_segments > build.most_segments as is_oversized,
    -- An experiment's pools share one chance of a false alarm. Daily looks give chance many more tries, and the
    -- divisors hold four weeks of them to about that same chance. A harm has only one side, so it needs less.
    (1 - pools.confidence) / greatest(pools.tested_pools, 1) / case when designs.state = 'running' then 16 else 1 end
        as difference_level,
    (1 - pools.confidence) / greatest(pools.tested_pools, 1) / case when designs.state = 'running' then 6 else 1 end
        as harm_level,
    pools.confidence,
    pools.build_id
from pools
cross join build
inner join designs
    on
        pools.experiment_id = designs.experiment_id
        and pools.metric = designs.metric
        and pools.arm = designs.arm
        and pools.dimension = designs.dimension
