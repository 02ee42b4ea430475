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
        effects.variant_effective_count / (effects.control_effective_count + effects.variant_effective_count) as variant_share,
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

measured as (
    select
        *,
        case when basis = 'relative' then log_ratio else effect end as basis_effect,
        case when basis = 'relative' then log_ratio_se else se end as basis_se,
        case
            when basis = 'relative' and control_mean >= 0 and variant_mean >= 0
                then nullif(control_mean + variant_share * (variant_mean - control_mean), 0)
        end as both_arms_mean,
        -- A decisive result measures its own variances well, and they may really differ.
        case when abs(cautious_z) < 4 then nullif(shared_se, 0) end as steady_se
    from bases
)

select
    input_name,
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
    gap_se,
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
    -- In a small arm of a skewed metric, a low mean comes with a low variance, and a log makes it lower still. So tests
    -- are measured by the mean and variance of both arms, which do not depend on where the large values fell.
    coalesce((variant_mean - control_mean) / both_arms_mean, basis_effect) as model_effect,
    case
        when basis = 'absolute' then coalesce(steady_se, basis_se)
        when both_arms_mean is null then basis_se
        else coalesce(steady_se / both_arms_mean, basis_se * control_mean * variant_mean / power(both_arms_mean, 2))
    end as model_se,
    case when basis = 'absolute' then gap_se else gap_se / both_arms_mean end as cautious_model_se,
    case when both_arms_mean is not null then variant_share end as variant_share,
    confidence,
    build_id
from measured
