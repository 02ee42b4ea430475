-- One row per experiment, metric, variant, stratum and side of the comparison, where there are several strata.
with unit_cells as (
    select * from {{ ref('int_shrinkage__unit_cells') }}
    where dimension = '' and exclusion is null and stratum is not null
),

sizes as (
    select
        experiment_id,
        metric,
        stratum,
        arm_key,
        sum(units) as units,
        sum(observations) as observations
    from unit_cells
    group by experiment_id, metric, stratum, arm_key
),

stratified as (
    select
        experiment_id,
        metric
    from sizes
    where observations > 0
    group by experiment_id, metric
    having min(stratum) <> max(stratum)
),

variants as (
    select distinct
        sizes.experiment_id,
        sizes.metric,
        sizes.arm_key as variant
    from sizes
    inner join stratified on sizes.experiment_id = stratified.experiment_id and sizes.metric = stratified.metric
    where sizes.arm_key <> ''
),

-- Each variant is weighed against the control alone, so that a third arm that joined late takes nothing from it.
comparisons as (
    select
        sizes.*,
        variants.variant,
        sum(sizes.observations) over (partition by sizes.experiment_id, sizes.metric, sizes.stratum, variants.variant) as both_sides,
        min(variants.variant) over (partition by sizes.experiment_id, sizes.metric) as first_variant
    from sizes
    inner join variants on sizes.experiment_id = variants.experiment_id and sizes.metric = variants.metric
    where sizes.arm_key in ('', variants.variant)
)

select
    experiment_id,
    metric,
    variant,
    stratum,
    arm_key,
    arm_key = '' and variant <> first_variant as is_copy,
    units,
    observations as stratum_size,
    -- The other side's share of the stratum. Both sides then weigh the same in it, and nothing if one is absent.
    coalesce((both_sides - observations) / nullif(both_sides, 0), 0) as weight
from comparisons
