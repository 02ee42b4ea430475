-- One row per experiment, metric, arm and dimension.
-- depends_on: {{ ref('int_shrinkage__findings') }}
with pools as (
    select * from {{ ref('int_shrinkage__pools') }}
    where dimension <> ''
),

posteriors as ({{ ab_shrinkage._select_posteriors() }}),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

-- Each segment's row carries its pool's fit.
fits as (
    select
        experiment_id,
        metric,
        arm,
        dimension,
        method,
        build_id,
        count(shrunk_effect) as segments,
        max(pooled_effect) as pooled_effect,
        max(pooled_se) as pooled_se,
        max(q) as q,
        max(q_df) as q_df,
        max(q_p_value) as q_p_value,
        max(baseline_p_value) as baseline_p_value,
        max(tau2) as tau2,
        max(tau) as tau,
        max(tau_low) as tau_low,
        max(tau_high) as tau_high,
        max(i2) as i2
    from posteriors
    group by experiment_id, metric, arm, dimension, method, build_id
)

select
    pools.experiment_id,
    pools.metric,
    pools.arm,
    pools.dimension,
    coalesce(fits.segments, 0) as segments,
    pools.all_segments - coalesce(fits.segments, 0) as segments_left_out,
    {{ ab_shrinkage._as_shown('fits.pooled_effect', 'pools.scale') }} as pooled_effect,
    fits.pooled_se,
    fits.q,
    fits.q_df,
    fits.q_p_value,
    case
        when not pools.is_trusted or not coalesce(fits.q_p_value < pools.difference_level, false) then 'unclear'
        when coalesce(fits.baseline_p_value, 0) < pools.difference_level then 'real'
        when fits.baseline_p_value >= 1 - pools.confidence then 'baseline'
        else 'unclear'
    end as difference,
    fits.tau2,
    fits.tau,
    fits.tau_low,
    fits.tau_high,
    fits.i2,
    coalesce(fits.method, build.method) as method,
    pools.scale,
    case
        when pools.is_oversized then 'too_many_segments'
        when not build.has_python then 'no_python'
        when coalesce(fits.segments, 0) = 0 then 'no_segments'
        when fits.segments = 1 then 'one_segment'
        else 'ok'
    end as status,
    pools.confidence,
    {{ ab_shrinkage._shared_build_id(['pools', 'fits']) }} as build_id
from pools
cross join build
left join fits
    on
        pools.experiment_id = fits.experiment_id
        and pools.metric = fits.metric
        and pools.arm = fits.arm
        and pools.dimension = fits.dimension
