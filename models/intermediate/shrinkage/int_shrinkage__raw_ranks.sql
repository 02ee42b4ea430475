-- One row per segment of a pool that is within the limit: its raw rank, and its p-value corrected for the pool's size.
with estimates as (
    select * from {{ ref('int_shrinkage__estimates') }}
),

counted as (
    select
        experiment_id,
        metric,
        arm,
        dimension,
        segment,
        p_value,
        direction * raw_effect as raw_gain,
        count(p_value) over (
            partition by experiment_id, metric, arm, dimension
            order by p_value nulls last rows between unbounded preceding and unbounded following
        ) as tests,
        count(p_value) over (partition by experiment_id, metric, arm, dimension order by p_value nulls last) as tests_as_small
    from estimates
)

select
    experiment_id,
    metric,
    arm,
    dimension,
    segment,
    {{ ab_shrinkage._rank_in_pool('raw_gain') }} as raw_rank,
    case when p_value * tests > 1 then 1 else p_value * tests end as p_bonferroni,
    -- Benjamini and Hochberg (1995): the least scaled p-value among this one and all that are larger.
    min(p_value * tests / nullif(tests_as_small, 0)) over (
        partition by experiment_id, metric, arm, dimension order by p_value desc nulls first
    ) as p_fdr
from counted
