-- One row per experiment, metric, dimension, segment and arm, and per reason for being left out.
-- It merges cells exactly. From here on, no model knows whether a number came from units or from summaries.
with unit_cells as (
    select * from {{ ref('int_shrinkage__unit_cells') }}
),

summary_cells as (
    select * from {{ ref('int_shrinkage__summary_cells') }}
),

cells as (
    select  -- noqa: LT09
        input_name, scanned_input, experiment_id, metric, dimension, segment, margin_1, margin_2, margin_3,
        arm, arm_key, is_control, scale, better, is_rate, is_proportion, counts_in_findings, exclusion, problem,
        enrolled, assigned, units, observations,
        open_units, dropped_units, null_units, invalid_units, repeated_units, undated_units,
        first_seen_day, last_seen_day,
        sum_value, sum_per, sum_covariate, sum_covariate_per, centre,
        value_by_value, value_by_per, value_by_covariate, value_by_covariate_per,
        per_by_per, per_by_covariate, per_by_covariate_per,
        covariate_by_covariate, covariate_by_covariate_per, covariate_per_by_covariate_per
    from unit_cells
    union all
    -- A summary has no denominator, covariate or clusters, and its inputs may share out an experiment's rows.
    select  -- noqa: LT09
        input_name, '' as scanned_input, experiment_id, metric, dimension, segment, margin_1, margin_2, margin_3,
        arm, arm_key, is_control, scale, better, is_rate, is_rate as is_proportion, counts_in_findings, exclusion, problem,
        units as enrolled, units as assigned, units, units as observations,
        0 as open_units, 0 as dropped_units, 0 as null_units, 0 as invalid_units, 0 as repeated_units, 0 as undated_units,
        null as first_seen_day, null as last_seen_day,
        sum_value, units as sum_per, 0 as sum_covariate, units as sum_covariate_per, 0 as centre,
        value_by_value, 0 as value_by_per, 0 as value_by_covariate, 0 as value_by_covariate_per,
        0 as per_by_per, 0 as per_by_covariate, 0 as per_by_covariate_per,
        0 as covariate_by_covariate, 0 as covariate_by_covariate_per, 0 as covariate_per_by_covariate_per
    from summary_cells
),

centred as (
    select
        *,
        coalesce(
            sum(sum_value) over (partition by experiment_id, metric, dimension, segment, arm_key, exclusion)
            / nullif(sum(sum_per) over (partition by experiment_id, metric, dimension, segment, arm_key, exclusion), 0),
            0
        ) as arm_mean,
        coalesce(
            sum(sum_covariate) over (partition by experiment_id, metric, dimension, segment, arm_key, exclusion)
            / nullif(sum(sum_covariate_per) over (partition by experiment_id, metric, dimension, segment, arm_key, exclusion), 0),
            0
        ) as arm_covariate_mean
    from cells
),

-- A residual is value - mean * per. Residuals keep the digits that raw squares would lose.
residuals as (
    select
        *,
        sum_value - arm_mean * sum_per as sum_residual,
        sum_covariate - arm_covariate_mean * sum_covariate_per as sum_covariate_residual,
        centre - arm_mean as centre_gap,
        nullif(observations, 0) as cell_size
    from centred
),

merged as (
    select
        experiment_id,
        metric,
        dimension,
        segment,
        arm_key,
        exclusion,
        min(arm) as arm,
        min(input_name) as input_name,
        min(scale) as scale,
        min(better) as better,
        min(margin_1) as margin_1,
        min(margin_2) as margin_2,
        min(margin_3) as margin_3,
        count(case when is_control then 1 end) > 0 as is_control,
        count(case when counts_in_findings then 1 end) > 0 as counts_in_findings,
        count(case when not is_rate then 1 end) = 0 as is_rate,
        count(case when not is_proportion then 1 end) = 0 as is_proportion,
        -- Two inputs gave the same key.
        coalesce(min(problem), case when min(scanned_input) <> max(scanned_input) then 'repeated_key' end) as problem,
        coalesce(sum(enrolled), 0) as enrolled,
        coalesce(sum(assigned), 0) as assigned,
        coalesce(sum(units), 0) as units,
        coalesce(sum(observations), 0) as observations,
        coalesce(sum(open_units), 0) as open_units,
        coalesce(sum(dropped_units), 0) as dropped_units,
        coalesce(sum(null_units), 0) as null_units,
        coalesce(sum(invalid_units), 0) as invalid_units,
        coalesce(sum(repeated_units), 0) as repeated_units,
        coalesce(sum(undated_units), 0) as undated_units,
        min(first_seen_day) as first_seen_day,
        max(last_seen_day) as last_seen_day,
        -- The residuals return what the long sum behind the first mean rounded away.
        case
            when count(case when observations > 0 and sum_value is null then 1 end) = 0
                then max(arm_mean) + sum(sum_residual) / nullif(sum(sum_per), 0)
        end as mean,
        max(arm_covariate_mean) as covariate_mean,
        sum(sum_per) as sum_per,
        sum(sum_covariate_per) as sum_covariate_per,
        case
            when count(case when observations > 0 and value_by_value is null then 1 end) = 0 then sum(value_by_value)
        end as spread_within_cells,
        -- Sums of products over the arm's observations. Each is a part between cells, and then the part within them.
        sum(
            sum_residual * sum_residual / cell_size
            + coalesce(value_by_value, 0) + 2 * centre_gap * value_by_per + centre_gap * centre_gap * per_by_per
        ) as residual_squares,
        sum(
            sum_residual * sum_covariate_residual / cell_size
            + value_by_covariate - arm_covariate_mean * value_by_covariate_per
            + centre_gap * (per_by_covariate - arm_covariate_mean * per_by_covariate_per)
        ) as residual_products,
        sum(
            sum_covariate_residual * sum_covariate_residual / cell_size
            + covariate_by_covariate - 2 * arm_covariate_mean * covariate_by_covariate_per
            + arm_covariate_mean * arm_covariate_mean * covariate_per_by_covariate_per
        ) as covariate_squares,
        sum(
            sum_residual * sum_covariate_per / cell_size
            + value_by_covariate_per + centre_gap * per_by_covariate_per
        ) as residual_times_covariate_per,
        sum(
            sum_covariate_residual * sum_per / cell_size
            + per_by_covariate - arm_covariate_mean * per_by_covariate_per
        ) as covariate_times_per,
        sum(
            sum_covariate_residual * sum_covariate_per / cell_size
            + covariate_by_covariate_per - arm_covariate_mean * covariate_per_by_covariate_per
        ) as covariate_times_covariate_per,
        sum(sum_per * sum_covariate_per / cell_size + per_by_covariate_per) as per_times_covariate_per,
        sum(sum_covariate_per * sum_covariate_per / cell_size + covariate_per_by_covariate_per) as covariate_per_squares
    from residuals
    group by experiment_id, metric, dimension, segment, arm_key, exclusion
)

select
    *,
    -- The count of units is itself wrong, and not just some unit's value.
    coalesce(problem = 'repeated_key' or (problem = 'invalid_value' and invalid_units = 0), false) as has_impossible_counts
from merged
