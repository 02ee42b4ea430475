{# CTEs that compare two arms. The last, `compared`, adds the difference, the log ratio and their SEs.
   `source` has is_proportion, and each arm's count, mean and variance (of one observation). #}
{% macro compare_arms(source) -%}
mean_errors as {{ dialect().computed_once }} (
    select
        *,
        control_variance / nullif(control_count, 0) as control_error,
        variant_variance / nullif(variant_count, 0) as variant_error,
        (control_mean * control_count + variant_mean * variant_count)
        / nullif(control_count + variant_count, 0) as common_mean,
        (variant_mean - control_mean) / nullif(abs(control_mean), 0) as relative_lift
    from {{ source }}
),

compared as (
    select
        *,
        variant_mean - control_mean as difference,
        sqrt(control_error + variant_error) as difference_se,
        case when control_mean > 0 and variant_mean > 0 then {{ log1p('relative_lift') }} end as log_ratio,
        case
            when control_mean > 0 and variant_mean > 0
                then sqrt(control_error / power(control_mean, 2) + variant_error / power(variant_mean, 2))
        end as log_ratio_se,
        -- Rates are tested as if the arms shared one rate. All else gets Welch's t-test.
        case
            when control_error + variant_error > 0 and is_proportion
                then (variant_mean - control_mean)
                / sqrt(common_mean * (1 - common_mean) * (1 / control_count + 1 / variant_count))
            when control_error + variant_error > 0
                then (variant_mean - control_mean) / sqrt(control_error + variant_error)
        end as statistic,
        case
            when control_error + variant_error > 0 and not is_proportion
                then 1 / (
                    power(control_error / (control_error + variant_error), 2) / (control_count - 1)
                    + power(variant_error / (control_error + variant_error), 2) / (variant_count - 1)
                )
        end as welch_df
    from mean_errors
)
{%- endmacro %}

{# CTEs that test each row. The last, `tested`, adds z, p_value, raw_low and raw_high.
   `source` has effect, se, scale, statistic and welch_df, which is null for a z-test. #}
{% macro test_effects(source, confidence) -%}
{%- set z = critical_z(confidence) -%}
-- Hill's (1970) expansions turn t into z, and the critical z into a critical t.
student as {{ dialect().computed_once }} (
    select
        *,
        48 * power(welch_df - 0.5, 2) as hill_b,
        (welch_df - 0.5) * {{ log1p('(statistic * statistic / welch_df)') }} as hill_y,
        -- Far out, where the expansion drifts, the leading terms of the two tails are matched instead.
        case
            when statistic * statistic > 54 * welch_df
                then (welch_df - 1) * ln(1 + statistic * statistic / welch_df)
                + ln(statistic * statistic * (1 + 0.5 / welch_df))
        end as far_tail
    from {{ source }}
),

normalised as {{ dialect().computed_once }} (
    select
        *,
        case
            when welch_df is null then statistic
            when welch_df < 3.999999 then null
            when far_tail is not null
                then sign(statistic) * sqrt(far_tail - ln(far_tail - ln(far_tail) + 2 - 2 / far_tail))
            else sign(statistic) * sqrt(hill_y) * (1 + (
                hill_y + 3
                - {{ polynomial('hill_y', [0.4, 3.3, 24, 85.5]) }} / (0.8 * hill_y * hill_y + 100 + hill_b)
            ) / hill_b)
        end as z,
        case
            when welch_df >= 3.999999
                then power({{ z }} * (
                    1 - {{ z ** 2 + 3 }} / hill_b
                    + {{ ((0.4 * z ** 2 + 6.3) * z ** 2 + 36) * z ** 2 + 94.5 }} / hill_b / (hill_b + {{ 83 + 2.5 * z ** 2 + 0.8 * z ** 4 }})
                ), 2) / (welch_df - 0.5)
        end as hill_critical
    from student
),

widths as {{ dialect().computed_once }} (
    select
        *,
        nullif(se, 0)
        * case when welch_df is null then {{ z }} else sqrt(welch_df * {{ expm1('hill_critical') }}) end as half_width
    from normalised
),

tested as (
    select
        *,
        {{ two_sided_p('abs(z)') }} as p_value,
        {{ shown('effect - half_width') }} as raw_low,
        {{ shown('effect + half_width') }} as raw_high
    from widths
)
{%- endmacro %}

{# How many SEs wide an asymptotic confidence sequence is (Waudby-Smith et al., 2024).
   It is tuned to be tightest at 20,000 observations. #}
{% macro sequential_multiple(observations, confidence) -%}
    {%- set two_logs = '-2 * ln(' ~ typed(1 - confidence, 'double') ~ ')' -%}
    {%- set progress = '(' ~ observations ~ ') / 20000 * (' ~ two_logs ~ ' + ln(1 + ' ~ two_logs ~ '))' -%}
    sqrt((1 + 1 / nullif({{ progress }}, 0)) * (ln(1 + {{ progress }}) + {{ two_logs }}))
{%- endmacro %}
