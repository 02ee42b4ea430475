-- One row per segment and variant arm, from every kind of input.
with differences as (
    select * from {{ ref('int_shrinkage__differences') }}
),

reported as (
    select * from {{ ref('stg_shrinkage__effects') }}
),

all_inputs as (
    select  -- noqa: LT09
        experiment_id, metric, arm, dimension, segment,
        input_name, margin_1, margin_2, margin_3, segment_position,
        scale, better, is_rate, is_proportion,
        control_units, variant_units, control_count, variant_count, denominator, control_denominator,
        control_mean, variant_mean, control_variance, variant_variance,
        control_effective_count, variant_effective_count, control_effective_variance, variant_effective_variance, shared_se,
        control_concentration, variant_concentration,
        raw_effect, effect, se,
        relative_lift,
        log_ratio,
        log_ratio_se,
        statistic,
        welch_df,
        cautious_statistic, cautious_df, caution,
        problem
    from differences
    union all
    select  -- noqa: LT09
        experiment_id, metric, arm, dimension, segment,
        input_name, margin_1, margin_2, margin_3, segment_position,
        scale, better, false as is_rate, false as is_proportion,
        null as control_units, null as variant_units, null as control_count, null as variant_count,
        null as denominator, null as control_denominator,
        null as control_mean, null as variant_mean, null as control_variance, null as variant_variance,
        null as control_effective_count, null as variant_effective_count,
        null as control_effective_variance, null as variant_effective_variance, null as shared_se,
        null as control_concentration, null as variant_concentration,
        raw_effect, effect, se,
        case when scale = 'relative' then raw_effect end as relative_lift,
        case when scale = 'relative' then effect end as log_ratio,
        case when scale = 'relative' then se end as log_ratio_se,
        effect / nullif(se, 0) as statistic,
        null as welch_df,
        effect / nullif(se, 0) as cautious_statistic, null as cautious_df, 1 as caution,
        coalesce(problem, case when effect is null then 'no_effect' end) as problem
    from reported
    where exclusion is null
)

-- A key that is given twice keeps one row, with no numbers.
select
    experiment_id,
    metric,
    arm,
    dimension,
    segment,
    min(input_name) as input_name,
    min(margin_1) as margin_1,
    min(margin_2) as margin_2,
    min(margin_3) as margin_3,
    min(segment_position) as segment_position,
    min(scale) as scale,
    min(better) as better,
    count(case when is_rate then 1 end) > 0 as is_rate,
    count(case when is_proportion then 1 end) > 0 as is_proportion,
    case when count(*) = 1 then min(control_units) end as control_units,
    case when count(*) = 1 then min(variant_units) end as variant_units,
    case when count(*) = 1 then min(control_count) end as control_count,
    case when count(*) = 1 then min(variant_count) end as variant_count,
    case when count(*) = 1 then min(denominator) end as denominator,
    case when count(*) = 1 then min(control_denominator) end as control_denominator,
    case when count(*) = 1 then min(control_mean) end as control_mean,
    case when count(*) = 1 then min(variant_mean) end as variant_mean,
    case when count(*) = 1 then min(control_variance) end as control_variance,
    case when count(*) = 1 then min(variant_variance) end as variant_variance,
    case when count(*) = 1 then min(control_effective_count) end as control_effective_count,
    case when count(*) = 1 then min(variant_effective_count) end as variant_effective_count,
    case when count(*) = 1 then min(control_effective_variance) end as control_effective_variance,
    case when count(*) = 1 then min(variant_effective_variance) end as variant_effective_variance,
    case when count(*) = 1 then min(shared_se) end as shared_se,
    case when count(*) = 1 then min(control_concentration) end as control_concentration,
    case when count(*) = 1 then min(variant_concentration) end as variant_concentration,
    case when count(*) = 1 then min(raw_effect) end as raw_effect,
    case when count(*) = 1 then min(effect) end as effect,
    case when count(*) = 1 then min(se) end as se,
    case when count(*) = 1 then min(relative_lift) end as relative_lift,
    case when count(*) = 1 then min(log_ratio) end as log_ratio,
    case when count(*) = 1 then min(log_ratio_se) end as log_ratio_se,
    case when count(*) = 1 then min(statistic) end as statistic,
    case when count(*) = 1 then min(welch_df) end as welch_df,
    case when count(*) = 1 then min(cautious_statistic) end as cautious_statistic,
    case when count(*) = 1 then min(cautious_df) end as cautious_df,
    case when count(*) = 1 then min(caution) end as caution,
    count(*) as copies,
    case when count(*) = 1 then min(problem) else 'repeated_key' end as problem
from all_inputs
group by experiment_id, metric, arm, dimension, segment
