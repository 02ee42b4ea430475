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

-- `effects` inputs have no means or sizes, so their own scale and their precision stand in.
segments as (
    select
        effects.experiment_id,
        effects.metric,
        effects.arm,
        effects.dimension,
        effects.control_mean,
        exceptions.segment is null as is_kept,
        coalesce(effects.denominator, power(greatest(nullif(effects.se, 0), 1e-40), -2)) as weight,
        coalesce(effects.variant_mean - effects.control_mean, effects.effect) as gap,
        coalesce(effects.gap_se, 0) as gap_se
    from effects
    inner join dimensions
        on effects.experiment_id = dimensions.experiment_id and effects.arm = dimensions.arm and effects.dimension = dimensions.dimension
    inner join stakes on effects.experiment_id = stakes.experiment_id and effects.metric = stakes.metric
    left join exceptions
        on
            effects.experiment_id = exceptions.experiment_id
            and effects.arm = exceptions.arm
            and effects.dimension = exceptions.dimension
            and effects.segment = exceptions.segment
    where effects.denominator > 0 or effects.se > 0
),

shares as (
    select
        *,
        weight / sum(weight) over (partition by experiment_id, metric, arm, dimension) as share
    from segments
    where gap is not null
),

totals as (
    select
        experiment_id,
        metric,
        arm,
        dimension,
        sum(case when is_kept then share end) as share,
        sum(case when is_kept then share * gap end) as gap_sum,
        sum(case when is_kept then share * control_mean end) as control_sum,
        sum(case when is_kept then power(share * gap_se, 2) end) as kept_variance,
        sum(power(share * gap_se, 2)) as whole_variance
    from shares
    group by experiment_id, metric, arm, dimension
)

select
    experiment_id,
    metric,
    arm,
    dimension,
    share,
    gap_sum / share as gap,
    control_sum / share as control_mean,
    sqrt(kept_variance) / share as gap_se,
    sqrt(whole_variance) as whole_gap_se
from totals
