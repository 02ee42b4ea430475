-- One row per segment and variant arm, with its p-value and interval.
-- No engine that we run on has the t distribution, so Hill's (1970) expansions turn t into z, and back.
{%- set computed_once = ab_shrinkage._dialect().computed_once %}
with merged as (
    select * from {{ ref('int_shrinkage__merged') }}
),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

statistics as (
    select
        merged.*,
        build.build_id,
        build.confidence,
        build.critical_z,
        build.critical_z * build.critical_z as critical_square,
        merged.statistic * merged.statistic / merged.welch_df as t_squared_per_df,
        merged.cautious_statistic * merged.cautious_statistic / merged.cautious_df as cautious_t_squared_per_df,
        -- Below 4 degrees of freedom the expansions do not hold.
        merged.welch_df >= 3.999999 as has_enough_df
    from merged
    cross join build
),

expansions as {{ computed_once }}(
    select
        *,
        48 * power(welch_df - 0.5, 2) as hill_divisor,
        (welch_df - 0.5) * {{ ab_shrinkage._log_of_one_plus('t_squared_per_df') }} as rough_z_squared,
        greatest(cautious_df - 0.5, 0) * {{ ab_shrinkage._log_of_one_plus('cautious_t_squared_per_df') }} as rough_cautious_z_squared,
        -- Far out, where the expansion drifts, the leading terms of the two tails are matched instead.
        case
            when t_squared_per_df > 54
                then (welch_df - 1) * ln(1 + t_squared_per_df) + ln(statistic * statistic * (1 + 0.5 / welch_df))
        end as far_tail
    from statistics
),

normalised as {{ computed_once }}(
    select
        *,
        case
            when welch_df is null then statistic
            when not has_enough_df then null
            when far_tail is not null then sign(statistic) * sqrt(far_tail - ln(far_tail - ln(far_tail) + 2 - 2 / far_tail))
            else sign(statistic) * sqrt(rough_z_squared) * (1 + (
                rough_z_squared + 3
                - {{ ab_shrinkage._polynomial('rough_z_squared', [0.4, 3.3, 24, 85.5]) }}
                / (0.8 * rough_z_squared * rough_z_squared + 100 + hill_divisor)
            ) / hill_divisor)
        end as z,
        -- How much of z the cautious test keeps. An arm with one denominator has no variance, and keeps none.
        coalesce(
            case
                when welch_df is null and cautious_df is null then cautious_statistic / nullif(statistic, 0)
                else sqrt(rough_cautious_z_squared / nullif(coalesce(rough_z_squared, statistic * statistic), 0))
            end,
            0
        ) as cautious_share,
        -- This is ln(1 + t * t / df) at the critical t.
        case
            when has_enough_df
                then power(critical_z * (
                    1 - (critical_square + 3) / hill_divisor
                    + {{ ab_shrinkage._polynomial('critical_square', [0.4, 6.3, 36, 94.5]) }}
                    / hill_divisor / (hill_divisor + {{ ab_shrinkage._polynomial('critical_square', [0.8, 2.5, 83]) }})
                ), 2) / (welch_df - 0.5)
        end as critical_log
    from expansions
),

widths as {{ computed_once }}(
    select
        *,
        abs(z) as z_size,
        abs(z) * least(cautious_share, 1) as cautious_z_size,
        nullif(se, 0) * case
            when welch_df is null then critical_z
            else sqrt(welch_df * {{ ab_shrinkage._exp_less_one('critical_log') }})
        end as half_width
    from normalised
),

tested as (
    select
        *,
        {{ ab_shrinkage._two_sided_p('z_size') }} as p_value,
        {{ ab_shrinkage._two_sided_p('cautious_z_size') }} as cautious_p_value,
        effect - half_width as low,
        effect + half_width as high
    from widths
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
    case when better = 'lower' then -1 else 1 end as direction,
    is_rate,
    is_proportion,
    {{ ab_shrinkage._whole_number('control_units') }} as control_units,
    {{ ab_shrinkage._whole_number('variant_units') }} as variant_units,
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
    control_concentration,
    variant_concentration,
    shared_se,
    coalesce(sqrt(control_variance / nullif(control_count, 0) + variant_variance / nullif(variant_count, 0)), se) * caution as gap_se,
    raw_effect,
    effect,
    se,
    relative_lift,
    log_ratio,
    log_ratio_se,
    half_width,
    {{ ab_shrinkage._as_shown('low') }} as raw_low,
    {{ ab_shrinkage._as_shown('high') }} as raw_high,
    z,
    p_value,
    sign(z) * cautious_z_size as cautious_z,
    cautious_p_value,
    caution,
    copies,
    case
        when problem is not null then problem
        when se is null then 'no_variance'
        when se = 0 then 'no_variation'
        when z is null then 'few_units'
        else 'ok'
    end as status,
    confidence,
    build_id
from tested
