-- One row per experiment, arm, dimension that has exceptions, and metric at stake: the effect without those segments.
with exceptions as (
    select distinct
        experiment_id,
        arm,
        dimension,
        segment
    from {{ ref('int_shrinkage__harms') }}
    where is_exception
),

effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

designs as (
    select * from {{ ref('int_shrinkage__designs') }}
    where is_trusted
),

stakes as (
    select * from {{ ref('int_shrinkage__stakes') }}
),

dimensions as (
    select distinct
        experiment_id,
        arm,
        dimension
    from exceptions
),

-- `effects` inputs have no means or sizes. Their effect stands in for the variant's mean, and their precision for a size.
sized as (
    select
        experiment_id,
        metric,
        arm,
        dimension,
        segment,
        gap_se,
        denominator is not null as has_sizes,
        case when denominator is null then 0 else control_mean end as control_mean,
        case when denominator is null then effect else variant_mean end as variant_mean,
        case when denominator is not null then control_denominator when se > 0 then power(greatest(se, 1e-40), -2) end as control_size,
        case when denominator is not null then denominator - control_denominator when se > 0 then power(greatest(se, 1e-40), -2) end
            as variant_size
    from effects
),

segments as (
    select
        sized.*,
        stakes.has_denominator,
        exceptions.segment is null as is_kept,
        sized.control_size + sized.variant_size as size
    from sized
    inner join dimensions
        on sized.experiment_id = dimensions.experiment_id and sized.arm = dimensions.arm and sized.dimension = dimensions.dimension
    inner join designs
        on
            sized.experiment_id = designs.experiment_id
            and sized.metric = designs.metric
            and sized.arm = designs.arm
            and sized.dimension = designs.dimension
    inner join stakes on sized.experiment_id = stakes.experiment_id and sized.metric = stakes.metric
    left join exceptions
        on
            sized.experiment_id = exceptions.experiment_id
            and sized.arm = exceptions.arm
            and sized.dimension = exceptions.dimension
            and sized.segment = exceptions.segment
    where sized.control_size > 0 and sized.variant_size > 0 and sized.variant_mean - sized.control_mean is not null
),

totals as (
    select
        experiment_id,
        metric,
        arm,
        dimension,
        has_denominator,
        sum(size) as all_size,
        sum(power(size * coalesce(gap_se, 0), 2)) as all_variance,
        sum(case when is_kept then size end) as kept_size,
        sum(case when is_kept then size * control_mean end) as kept_control_total,
        sum(case when is_kept then size * (variant_mean - control_mean) end) as kept_gap_total,
        sum(case when is_kept then power(size * coalesce(gap_se, 0), 2) else 0 end) as kept_variance,
        sum(case when is_kept then 0 else control_size end) as left_control_size,
        sum(case when is_kept then 0 else variant_size end) as left_variant_size,
        sum(case when is_kept then 0 else control_size * control_mean end) as left_control_total,
        sum(case when is_kept then 0 else variant_size * variant_mean end) as left_variant_total
    from segments
    group by experiment_id, metric, arm, dimension, has_denominator
),

-- The kept segments make up the rest, unless some units are in none of them, or a ratio's mix can differ between the
-- arms. Then the rest is the whole test less the exceptions. Precision is only a rough guide to what is covered.
compared as {{ ab_shrinkage._dialect().computed_once }}(
    select
        totals.*,
        whole.has_sizes,
        whole.control_size + whole.variant_size as whole_size,
        totals.has_denominator
        or totals.all_size < (whole.control_size + whole.variant_size) * case when whole.has_sizes then 0.999 else 0.75 end as is_remainder,
        (whole.control_size * whole.control_mean - totals.left_control_total)
        / nullif(whole.control_size - totals.left_control_size, 0) as remaining_control_mean,
        (whole.variant_size * whole.variant_mean - totals.left_variant_total)
        / nullif(whole.variant_size - totals.left_variant_size, 0) as remaining_variant_mean,
        whole.control_size + whole.variant_size - totals.left_control_size - totals.left_variant_size as remaining_size,
        -- Clusters that span segments, and segments too thin for a variance, leave the segments' sum short of the topline's.
        greatest(power(greatest(whole.control_size + whole.variant_size, totals.all_size) * whole.gap_se, 2) - totals.all_variance, 0)
            as unexplained_variance
    from totals
    inner join sized as whole
        on totals.experiment_id = whole.experiment_id and totals.metric = whole.metric and totals.arm = whole.arm and whole.dimension = ''
),

rests as (
    select
        *,
        case when not is_remainder then kept_size when remaining_size > 1e-9 * whole_size then remaining_size end as rest_size
    from compared
)

select
    experiment_id,
    metric,
    arm,
    dimension,
    rest_size / case when is_remainder then whole_size else all_size end as share,
    case
        when is_remainder and rest_size is not null then remaining_variant_mean - remaining_control_mean
        else kept_gap_total / rest_size
    end as gap,
    case when not has_sizes then null when is_remainder then remaining_control_mean else kept_control_total / rest_size end as control_mean,
    sqrt(kept_variance + unexplained_variance * case when is_remainder then 1 else coalesce(kept_variance / nullif(all_variance, 0), 0) end)
    / rest_size as gap_se
from rests
