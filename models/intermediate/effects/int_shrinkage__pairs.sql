-- One row per segment and variant arm, with the control's totals beside the variant's.
with arms as (
    select * from {{ ref('int_shrinkage__arms') }}
    where exclusion is null
),

segments as (
    select
        experiment_id,
        metric,
        dimension,
        segment,
        min(input_name) as input_name,
        min(scale) as scale,
        min(better) as better,
        min(margin_1) as margin_1,
        min(margin_2) as margin_2,
        min(margin_3) as margin_3,
        min(segment_position) as segment_position
    from arms
    group by experiment_id, metric, dimension, segment
),

variants as (
    select distinct
        experiment_id,
        metric,
        arm,
        compared_with
    from arms
    where not is_control
),

controlled as (
    select distinct
        experiment_id,
        metric
    from arms
    where is_control
)

-- A segment keeps its row where either arm is absent.
select
    segments.input_name,
    segments.experiment_id,
    segments.metric,
    coalesce(variants.arm, '(missing)') as arm,
    segments.dimension,
    segments.segment,
    segments.margin_1,
    segments.margin_2,
    segments.margin_3,
    segments.segment_position,
    segments.scale,
    segments.better,
    coalesce(control_arm.is_rate, true) and coalesce(variant_arm.is_rate, true) as is_rate,
    coalesce(control_arm.is_proportion, true) and coalesce(variant_arm.is_proportion, true) as is_proportion,
    coalesce(control_arm.units, 0) as control_units,
    coalesce(control_arm.observations, 0) as control_count,
    control_arm.observations_with_per as control_count_with_per,
    control_arm.effective_count as control_effective_count,
    control_arm.dominance as control_dominance,
    case when control_arm.problem is null then control_arm.mean end as control_plain_mean,
    control_arm.covariate_mean as control_covariate_mean,
    control_arm.spread_within_cells as control_spread_within_cells,
    control_arm.sum_per as control_sum_per,
    control_arm.sum_covariate_per as control_sum_covariate_per,
    control_arm.residual_squares as control_residual_squares,
    control_arm.residual_products as control_residual_products,
    control_arm.covariate_squares as control_covariate_squares,
    control_arm.residual_times_covariate_per as control_residual_times_covariate_per,
    control_arm.covariate_times_per as control_covariate_times_per,
    control_arm.covariate_times_covariate_per as control_covariate_times_covariate_per,
    control_arm.per_times_covariate_per as control_per_times_covariate_per,
    control_arm.covariate_per_squares as control_covariate_per_squares,
    coalesce(variant_arm.units, 0) as variant_units,
    coalesce(variant_arm.observations, 0) as variant_count,
    variant_arm.observations_with_per as variant_count_with_per,
    variant_arm.effective_count as variant_effective_count,
    variant_arm.dominance as variant_dominance,
    case when variant_arm.problem is null then variant_arm.mean end as variant_plain_mean,
    variant_arm.covariate_mean as variant_covariate_mean,
    variant_arm.spread_within_cells as variant_spread_within_cells,
    variant_arm.sum_per as variant_sum_per,
    variant_arm.sum_covariate_per as variant_sum_covariate_per,
    variant_arm.residual_squares as variant_residual_squares,
    variant_arm.residual_products as variant_residual_products,
    variant_arm.covariate_squares as variant_covariate_squares,
    variant_arm.residual_times_covariate_per as variant_residual_times_covariate_per,
    variant_arm.covariate_times_per as variant_covariate_times_per,
    variant_arm.covariate_times_covariate_per as variant_covariate_times_covariate_per,
    variant_arm.per_times_covariate_per as variant_per_times_covariate_per,
    variant_arm.covariate_per_squares as variant_covariate_per_squares,
    coalesce(control_arm.problem, variant_arm.problem, case when controlled.metric is null then 'no_control' end) as problem
from segments
left join variants on segments.experiment_id = variants.experiment_id and segments.metric = variants.metric
left join controlled on segments.experiment_id = controlled.experiment_id and segments.metric = controlled.metric
left join arms as control_arm
    on
        segments.experiment_id = control_arm.experiment_id
        and segments.metric = control_arm.metric
        and segments.dimension = control_arm.dimension
        and segments.segment = control_arm.segment
        and coalesce(variants.compared_with, '') = control_arm.compared_with
        and control_arm.is_control
left join arms as variant_arm
    on
        segments.experiment_id = variant_arm.experiment_id
        and segments.metric = variant_arm.metric
        and segments.dimension = variant_arm.dimension
        and segments.segment = variant_arm.segment
        and variants.arm = variant_arm.arm
        and variants.compared_with = variant_arm.compared_with
        and not variant_arm.is_control
