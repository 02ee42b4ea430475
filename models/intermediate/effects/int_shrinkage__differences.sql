-- One row per segment and variant arm: its difference from the control, with a standard error and a test statistic.
{%- set computed_once = ab_shrinkage._dialect().computed_once %}
with adjusted as (
    select * from {{ ref('int_shrinkage__adjusted') }}
),

squared_errors as {{ computed_once }}(
    select
        *,
        {%- for side in ['control', 'variant'] %}
        {{ side }}_variance / nullif({{ side }}_count, 0) as {{ side }}_squared_se,
        -- Of one effective observation. The delta method is too low where the mean follows a few large denominators.
        case
            when {{ side }}_count_with_per = {{ side }}_count and {{ side }}_dominance = 0 then 1
            when power({{ side }}_dominance, 2) + 1 / nullif({{ side }}_count_with_per, 0) < 0.999999999
                then
                    (1 - 1 / {{ side }}_count) / (1 - {{ side }}_dominance)
                    / (1 - power({{ side }}_dominance, 2) - 1 / {{ side }}_count_with_per)
        end * {{ side }}_variance * ({{ side }}_effective_count / nullif({{ side }}_count, 0)) as {{ side }}_effective_variance,
        {%- endfor %}
        control_level_variance + variant_level_variance as level_variance,
        variant_mean - control_mean as difference,
        -- All of one arm converted, and none of the other. Neither has a variance, but together they do.
        is_proportion and abs(variant_mean - control_mean) = 1 and least(control_count, variant_count) >= 30 as is_all_or_nothing
    from adjusted
),

lifts as {{ computed_once }}(
    select
        *,
        -- A lift from a control that could as well be zero could be any size.
        case
            when power(control_mean, 2) > 4 * coalesce(control_squared_se + level_variance + 2 * control_level_covariance, 0)
                then difference / abs(control_mean)
        end as relative_lift,
        1 / nullif(variant_mean, 0) - 1 / nullif(control_mean, 0) as log_ratio_per_level,
        control_squared_se + variant_squared_se as squared_se,
        least(control_effective_count, variant_effective_count) as smaller_arm,
        control_effective_variance / control_effective_count as control_effective_squared_se,
        variant_effective_variance / variant_effective_count as variant_effective_squared_se,
        (control_effective_variance * (control_effective_count - 1) + variant_effective_variance * (variant_effective_count - 1))
        / nullif(control_effective_count + variant_effective_count - 2, 0)
        * (1 / control_effective_count + 1 / variant_effective_count) as shared_squared_se
    from squared_errors
),

compared as (
    select
        *,
        case
            when control_mean > 0 and variant_mean > 0
                then {{ ab_shrinkage._log_of_one_plus('relative_lift') }}
        end as log_ratio,
        -- Only rounding can take this variance below zero.
        case
            when control_mean > 0 and variant_mean > 0 and relative_lift is not null
                then sqrt(abs(
                    control_squared_se / power(control_mean, 2) + variant_squared_se / power(variant_mean, 2)
                    + power(log_ratio_per_level, 2) * level_variance
                    + 2 * log_ratio_per_level * (variant_level_covariance / variant_mean - control_level_covariance / control_mean)
                ))
        end as log_ratio_se,
        -- A small arm that missed the rare large values looks both worse and steadier. The shared variance does not.
        case
            when is_all_or_nothing then 1 / (control_count + variant_count)
            when shared_squared_se > control_effective_squared_se + variant_effective_squared_se then shared_squared_se
            else control_effective_squared_se + variant_effective_squared_se
        end as cautious_squared_se
    from lifts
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
    control_denominator,
    control_mean,
    variant_mean,
    control_variance,
    variant_variance,
    control_effective_count,
    variant_effective_count,
    control_effective_variance,
    variant_effective_variance,
    power(control_dominance, 2) + 1 / control_effective_count as control_concentration,
    power(variant_dominance, 2) + 1 / variant_effective_count as variant_concentration,
    sqrt(shared_squared_se) as shared_se,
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
        when (squared_se > 0 and is_proportion) or is_all_or_nothing
            then
                {{ ab_shrinkage._z_of_rates('control_mean', 'control_count', 'variant_mean', 'variant_count') }}
        when squared_se > 0 then difference / sqrt(squared_se)
    end as statistic,
    case
        when squared_se > 0 and not is_proportion
            then {{ ab_shrinkage._welch_df('control_squared_se', 'control_count', 'variant_squared_se', 'variant_count') }}
    end as welch_df,
    difference / sqrt(nullif(cautious_squared_se, 0)) as cautious_statistic,
    case
        -- A few units can all have a rare outcome, and so no variance. The large arm's says little about them.
        when smaller_arm < 30 and 3 * smaller_arm < control_effective_count + variant_effective_count then greatest(smaller_arm - 1, 0.5)
        when squared_se > 0 and not is_proportion
            then {{ ab_shrinkage._welch_df(
                'control_effective_squared_se', 'control_effective_count', 'variant_effective_squared_se', 'variant_effective_count'
            ) }}
    end as cautious_df,
    sqrt(cautious_squared_se / nullif(squared_se, 0)) as caution,
    case
        when problem is not null then problem
        when control_count + variant_count = 0 then 'no_units'
        when control_count = 0 or variant_count = 0 then 'one_arm'
        when difference is null then 'no_mean'
        when scale = 'relative' and control_mean > 0 and relative_lift is null then 'control_near_zero'
        when scale = 'relative' and log_ratio is null then 'mean_not_positive'
        when squared_se is null and least(control_count, variant_count) = 1 then 'one_unit'
    end as problem
from compared
