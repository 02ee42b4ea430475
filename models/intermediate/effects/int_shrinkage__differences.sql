-- One row per segment and variant arm: its difference from the control, with a standard error and a test statistic.
with adjusted as (
    select * from {{ ref('int_shrinkage__adjusted') }}
),

squared_errors as {{ ab_shrinkage._dialect().computed_once }}(
    select
        *,
        control_variance / nullif(control_count, 0) as control_squared_se,
        variant_variance / nullif(variant_count, 0) as variant_squared_se,
        (variant_mean - control_mean) / nullif(abs(control_mean), 0) as relative_lift
    from adjusted
),

compared as (
    select
        *,
        variant_mean - control_mean as difference,
        control_squared_se + variant_squared_se as squared_se,
        case
            when control_mean > 0 and variant_mean > 0
                then {{ ab_shrinkage._log_of_one_plus('relative_lift') }}
        end as log_ratio,
        case
            when control_mean > 0 and variant_mean > 0
                then sqrt(control_squared_se / power(control_mean, 2) + variant_squared_se / power(variant_mean, 2))
        end as log_ratio_se
    from squared_errors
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
    control_units,
    variant_units,
    control_count,
    variant_count,
    denominator,
    control_mean,
    variant_mean,
    control_variance,
    variant_variance,
    case
        when scale = 'absolute' then difference
        when control_mean > 0 and variant_mean >= 0 then relative_lift
    end as raw_effect,
    case when scale = 'absolute' then difference else log_ratio end as effect,
    case when scale = 'absolute' then sqrt(squared_se) else log_ratio_se end as se,
    relative_lift,
    log_ratio,
    log_ratio_se,
    -- A proportion gets the z-test. All else gets Welch's t-test.
    case
        when squared_se > 0 and is_proportion
            then
                {{ ab_shrinkage._z_of_rates('control_mean', 'control_count', 'variant_mean', 'variant_count') }}
        when squared_se > 0 then difference / sqrt(squared_se)
    end as statistic,
    case
        when squared_se > 0 and not is_proportion
            then 1 / (
                power(control_squared_se / squared_se, 2) / (control_count - 1)
                + power(variant_squared_se / squared_se, 2) / (variant_count - 1)
            )
    end as welch_df,
    case
        when problem is not null then problem
        when control_count + variant_count = 0 then 'no_units'
        when control_count = 0 or variant_count = 0 then 'one_arm'
        when difference is null then 'no_mean'
        when scale = 'relative' and log_ratio is null then 'mean_not_positive'
        when squared_se is null and least(control_count, variant_count) = 1 then 'one_unit'
    end as problem
from compared
