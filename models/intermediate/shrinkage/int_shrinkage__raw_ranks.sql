-- One row per segment of a pool that is within the limit: its raw rank, and its own evidence once its rivals are allowed for.
{%- set pool = 'partition by experiment_id, metric, arm, dimension' %}
with estimates as (
    select
        *,
        -- `effects` inputs have no sizes, so precision stands in.
        case
            when cautious_p_value is not null
                then coalesce(control_effective_count + variant_effective_count, power(greatest(se, 1e-40), -2))
        end as tested_size
    from {{ ref('int_shrinkage__estimates') }}
),

counted as (
    select
        experiment_id,
        metric,
        arm,
        dimension,
        segment,
        cautious_p_value,
        harm_level,
        is_trusted and direction * cautious_z < 0 as leans_to_harm,
        direction * raw_effect as raw_gain,
        tested_size / sum(tested_size) over (
            {{ pool }} order by cautious_p_value nulls last rows between unbounded preceding and unbounded following
        ) as share,
        count(cautious_p_value) over (
            {{ pool }} order by cautious_p_value nulls last rows between unbounded preceding and unbounded following
        ) as tests,
        count(cautious_p_value) over ({{ pool }} order by cautious_p_value nulls last) as tests_as_small
    from estimates
)

select
    experiment_id,
    metric,
    arm,
    dimension,
    segment,
    {{ ab_shrinkage._rank_in_pool('raw_gain') }} as raw_rank,
    case when cautious_p_value * tests > 1 then 1 else cautious_p_value * tests end as p_bonferroni,
    -- Benjamini and Hochberg (1995): the least scaled p-value among this one and all that are larger.
    min(cautious_p_value * tests / nullif(tests_as_small, 0)) over ({{ pool }} order by cautious_p_value desc nulls first) as p_fdr,
    -- Half of the pool's level is shared out by size, so that a long tail cannot hide harm to a large segment.
    coalesce(leans_to_harm and cautious_p_value < harm_level * (share + 1.0 / nullif(tests, 0)) / 2, false) as is_harmed
from counted
