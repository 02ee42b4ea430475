-- One row per segment and variant arm: each arm's mean after CUPED, and its variance by the delta method.
{%- set computed_once = ab_shrinkage._dialect().computed_once %}
with pairs as (
    select * from {{ ref('int_shrinkage__pairs') }}
),

-- How far each arm's mean, and its covariate's, is from that of both arms together.
gaps as {{ computed_once }}(
    select
        *,
        (control_plain_mean - variant_plain_mean) * variant_sum_per
        / nullif(control_sum_per + variant_sum_per, 0) as control_gap,
        (variant_plain_mean - control_plain_mean) * control_sum_per
        / nullif(control_sum_per + variant_sum_per, 0) as variant_gap,
        (control_covariate_mean - variant_covariate_mean) * variant_sum_covariate_per
        / nullif(control_sum_covariate_per + variant_sum_covariate_per, 0) as control_covariate_gap,
        (variant_covariate_mean - control_covariate_mean) * control_sum_covariate_per
        / nullif(control_sum_covariate_per + variant_sum_covariate_per, 0) as variant_covariate_gap
    from pairs
),

-- The sums of a regression on the covariate, with both arms taken as one sample.
both_arms as (
    select
        *,
        control_residual_products + control_gap * control_covariate_times_per
        + control_covariate_gap * (control_residual_times_covariate_per + control_gap * control_per_times_covariate_per)
        + variant_residual_products + variant_gap * variant_covariate_times_per
        + variant_covariate_gap * (variant_residual_times_covariate_per + variant_gap * variant_per_times_covariate_per)
            as residual_products,
        control_covariate_squares
        + control_covariate_gap * (2 * control_covariate_times_covariate_per + control_covariate_gap * control_covariate_per_squares)
        + variant_covariate_squares
        + variant_covariate_gap * (2 * variant_covariate_times_covariate_per + variant_covariate_gap * variant_covariate_per_squares)
            as covariate_squares,
        1e-26 * power(control_covariate_mean, 2) * (
            control_covariate_per_squares + variant_covariate_per_squares
            + power(control_sum_covariate_per + variant_sum_covariate_per, 2) / nullif(control_count + variant_count, 0)
        ) as covariate_rounding_error
    from gaps
),

-- CUPED has one slope for both arms. It is zero without a covariate that varies.
slopes as {{ computed_once }}(
    select
        *,
        coalesce(
            case
                when covariate_squares > covariate_rounding_error and control_sum_covariate_per <> 0 and variant_sum_covariate_per <> 0
                    then
                        residual_products / covariate_squares
                        * (control_sum_covariate_per + variant_sum_covariate_per) / nullif(control_sum_per + variant_sum_per, 0)
            end,
            0
        ) as cuped_slope
    from both_arms
),

-- The slope is between two ratios. For one observation it is scaled by their denominators.
means as (
    select
        *,
        control_plain_mean - coalesce(cuped_slope * control_covariate_gap, 0) as control_mean,
        variant_plain_mean - coalesce(cuped_slope * variant_covariate_gap, 0) as variant_mean,
        coalesce(cuped_slope * control_sum_per / nullif(control_sum_covariate_per, 0), 0) as control_slope,
        coalesce(cuped_slope * variant_sum_per / nullif(variant_sum_covariate_per, 0), 0) as variant_slope
    from slopes
),

-- The squared residuals that the covariate does not explain.
unexplained as (
    select
        *,
        control_residual_squares - 2 * control_slope * control_residual_products
        + power(control_slope, 2) * control_covariate_squares as control_unexplained,
        variant_residual_squares - 2 * variant_slope * variant_residual_products
        + power(variant_slope, 2) * variant_covariate_squares as variant_unexplained,
        cuped_slope / nullif(control_sum_covariate_per + variant_sum_covariate_per, 0) as level_per_covariate
    from means
)

select
    input_name,
    experiment_id,
    metric,
    arm,
    dimension,
    segment,
    margin_1,
    margin_2,
    margin_3,
    segment_position,
    scale,
    better,
    is_rate,
    is_proportion,
    cuped_slope,
    control_sum_per + variant_sum_per as denominator,
    control_sum_per as control_denominator,
    {%- for side in ['control', 'variant'] %}
    {{ side }}_units,
    {{ side }}_count,
    {{ side }}_count_with_per,
    {{ side }}_effective_count,
    {{ side }}_dominance,
    {{ side }}_plain_mean,
    {{ side }}_covariate_mean,
    {{ side }}_mean,
    -- The delta method: the variance of the residuals, over the squared mean of the denominator.
    case
        when {{ side }}_mean is null or {{ side }}_spread_within_cells is null then null
        when not is_proportion and {{ side }}_count < 2 then null
        -- What is only rounding error is zero.
        when
            {{ side }}_unexplained <= 1e-13 * ({{ side }}_spread_within_cells + abs({{ side }}_residual_squares))
            + 1e-28 * power({{ side }}_mean * {{ side }}_sum_per, 2) / {{ side }}_count
            then 0
        else
            {{ side }}_unexplained / power({{ side }}_sum_per / {{ side }}_count, 2)
            / case when is_proportion then {{ side }}_count else {{ side }}_count - 1 end
    end as {{ side }}_variance,
    -- CUPED moves both means to the covariate's level in both arms together. That level's error cancels in a
    -- difference, but not in a lift. These are this arm's parts of its variance, and of its covariance with the mean.
    coalesce(
        power(level_per_covariate, 2) * {{ side }}_covariate_squares * {{ side }}_count / nullif({{ side }}_count - 1, 0), 0
    ) as {{ side }}_level_variance,
    coalesce(
        level_per_covariate * ({{ side }}_residual_products - {{ side }}_slope * {{ side }}_covariate_squares)
        / nullif({{ side }}_sum_per, 0) * {{ side }}_count / nullif({{ side }}_count - 1, 0),
        0
    ) as {{ side }}_level_covariance,
    {%- endfor %}
    problem
from unexplained
