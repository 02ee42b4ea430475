-- One row per experiment, metric and arm, on the basis that a metric's experiments are compared on.
-- The findings come first, so that building any one table also reports them.
-- depends_on: {{ ref('int_shrinkage__findings') }}
with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
    where dimension = ''
),

designs as (
    select * from {{ ref('int_shrinkage__designs') }}
),

toplines as (
    select
        effects.*,
        designs.is_trusted,
        designs.srm_p_value,
        (effects.control_effective_count * effects.control_mean + effects.variant_effective_count * effects.variant_mean)
        / (effects.control_effective_count + effects.variant_effective_count) as both_arms_mean,
        effects.scale = 'absolute' and effects.raw_effect is not null
        and coalesce(least(effects.control_mean, effects.variant_mean), -1) < 0 as has_no_baseline
    from effects
    inner join designs
        on
            effects.experiment_id = designs.experiment_id
            and effects.metric = designs.metric
            and effects.arm = designs.arm
            and effects.dimension = designs.dimension
),

-- Lifts, unless some experiment of the metric has no baseline to measure one from.
bases as (
    select
        *,
        case
            when scale = 'relative' or count(case when has_no_baseline then 1 end) over (partition by metric) = 0 then 'relative'
            else 'absolute'
        end as basis
    from toplines
),

-- In a small arm of a skewed metric, a low mean comes with a low variance, and a log makes it lower still. So tests
-- are weighed by what does not depend on which arm the large values fell in. A decisive result is measured well as it is.
measured as (
    select
        *,
        case when basis = 'relative' then log_ratio else effect end as basis_effect,
        case when basis = 'relative' then log_ratio_se else se end as basis_se,
        case
            when not coalesce(abs(cautious_z) < 4 and shared_se > 0, false) then null
            when basis = 'absolute' then 1
            when control_mean >= 0 and variant_mean >= 0 then both_arms_mean
        end as shared_unit
    from bases
)

select
    experiment_id,
    metric,
    arm,
    scale,
    better,
    direction,
    is_rate,
    control_units,
    variant_units,
    control_count + variant_count as observations,
    control_mean,
    variant_mean,
    raw_effect,
    raw_low,
    raw_high,
    effect,
    se,
    relative_lift,
    z,
    p_value,
    cautious_z,
    caution,
    status,
    is_trusted,
    srm_p_value,
    basis,
    basis_effect,
    basis_se,
    coalesce((variant_mean - control_mean) / nullif(shared_unit, 0), basis_effect) as model_effect,
    coalesce(shared_se / nullif(shared_unit, 0), basis_se) as model_se,
    confidence,
    build_id
from measured
