-- One row per segment of a pool that is within the limit: its places, and its p-value corrected for the pool's size.
{%- set pool = 'partition by experiment_id, metric, arm, dimension' %}
with estimates as (
    select * from {{ ref('int_shrinkage__estimates') }}
),

posteriors as ({{ ab_shrinkage._select_posteriors() }}),

gains as (
    select
        estimates.experiment_id,
        estimates.metric,
        estimates.arm,
        estimates.dimension,
        estimates.segment,
        estimates.p_value,
        estimates.direction * estimates.raw_effect as raw_gain,
        estimates.direction * posteriors.shrunk_effect as shrunk_gain,
        posteriors.build_id
    from estimates
    left join posteriors
        on
            estimates.experiment_id = posteriors.experiment_id
            and estimates.metric = posteriors.metric
            and estimates.arm = posteriors.arm
            and estimates.dimension = posteriors.dimension
            and estimates.segment = posteriors.segment
),

ordered as (
    select
        *,
        rank() over ({{ pool }} order by raw_gain desc nulls last) as raw_place,
        lag(raw_gain) over ({{ pool }} order by raw_gain desc nulls last) - raw_gain as raw_drop,
        rank() over ({{ pool }} order by shrunk_gain desc nulls last) as shrunk_place,
        lag(shrunk_gain) over ({{ pool }} order by shrunk_gain desc nulls last) - shrunk_gain as shrunk_drop,
        count(p_value) over ({{ pool }}) as tests,
        count(p_value) over ({{ pool }} order by p_value nulls last) as tests_as_small
    from gains
)

select
    experiment_id,
    metric,
    arm,
    dimension,
    segment,
    case
        when raw_gain is not null
            then max(case when raw_drop > 1e-11 * abs(raw_gain) then raw_place else 1 end) over ({{ pool }} order by raw_gain desc nulls last)
    end as raw_rank,
    case
        when shrunk_gain is not null
            then max(case when shrunk_drop > 1e-11 * abs(shrunk_gain) then shrunk_place else 1 end) over ({{ pool }} order by shrunk_gain desc nulls last)
    end as shrunk_rank,
    case when p_value * tests > 1 then 1 else p_value * tests end as p_bonferroni,
    min(p_value * tests / nullif(tests_as_small, 0)) over ({{ pool }} order by p_value desc nulls first) as p_fdr,
    build_id
from ordered
