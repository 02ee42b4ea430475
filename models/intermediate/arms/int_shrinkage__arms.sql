-- One row per experiment, metric, dimension, segment and arm, and per reason for being left out.
-- With strata, the control has a row for each variant.
-- It merges cells exactly. From here on, no model knows whether a number came from units or from summaries.
{%- set whole_arm = 'partition by experiment_id, metric, dimension, segment, arm_key, exclusion, compared_with' %}
with weighted_cells as (
    select * from {{ ref('int_shrinkage__weighted_cells') }}
),

summary_cells as (
    select * from {{ ref('int_shrinkage__summary_cells') }}
),

cells as (
    select  -- noqa: LT09
        input_name, scanned_input, experiment_id, metric, dimension, segment, margin_1, margin_2, margin_3, segment_position,
        arm, arm_key, is_control, scale, better, is_rate, is_proportion, counts_in_findings, exclusion, problem,
        enrolled, assigned, units, observations, observations_with_per, weight,
        open_units, cut_units, dropped_units, null_units, invalid_units, repeated_units, undated_units,
        compared_with, is_copy, has_stratum, has_covariate, inside_segment, outside_segment,
        stratum_value, stratum_per, stratum_covariate, stratum_covariate_per,
        sum_value, sum_per, sum_covariate, sum_covariate_per, centre,
        value_by_value, value_by_per, value_by_covariate, value_by_covariate_per,
        per_by_per, per_by_covariate, per_by_covariate_per,
        covariate_by_covariate, covariate_by_covariate_per, covariate_per_by_covariate_per
    from weighted_cells
    union all
    -- A summary has no denominator, covariate, clusters or strata, and its inputs may share out an experiment's rows.
    select  -- noqa: LT09
        input_name, '' as scanned_input, experiment_id, metric, dimension, segment, margin_1, margin_2, margin_3, segment_position,
        arm, arm_key, is_control, scale, better, is_rate, is_rate as is_proportion, counts_in_findings, exclusion, problem,
        units as enrolled, units as assigned, units, units as observations, units as observations_with_per, 1 as weight,
        0 as open_units, 0 as cut_units, 0 as dropped_units, 0 as null_units, 0 as invalid_units, 0 as repeated_units, 0 as undated_units,
        '' as compared_with, false as is_copy, false as has_stratum, false as has_covariate, units as inside_segment, 0 as outside_segment,
        0 as stratum_value, 0 as stratum_per, 0 as stratum_covariate, 0 as stratum_covariate_per,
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
            sum(sum_value) over ({{ whole_arm }})
            / nullif(sum(sum_per) over ({{ whole_arm }}), 0),
            0
        ) as arm_mean,
        coalesce(
            sum(sum_covariate) over ({{ whole_arm }})
            / nullif(sum(sum_covariate_per) over ({{ whole_arm }}), 0),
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
        stratum_value - arm_mean * stratum_per as stratum_residual,
        stratum_covariate - arm_covariate_mean * stratum_covariate_per as stratum_covariate_residual,
        centre - arm_mean as centre_gap
    from centred
),

-- How far a cell's means are from those of its stratum, which are zero if there are no strata.
offsets as (
    select
        *,
        sum_residual / nullif(observations, 0) - stratum_residual as residual_offset,
        sum_covariate_residual / nullif(observations, 0) - stratum_covariate_residual as covariate_residual_offset,
        sum_per / nullif(observations, 0) - stratum_per as per_offset,
        sum_covariate_per / nullif(observations, 0) - stratum_covariate_per as covariate_per_offset
    from residuals
),

merged as (
    select
        experiment_id,
        metric,
        dimension,
        segment,
        arm_key,
        exclusion,
        compared_with,
        is_copy,
        min(arm) as arm,
        min(input_name) as input_name,
        min(scanned_input) as scanned_input,
        min(scale) as scale,
        min(better) as better,
        min(margin_1) as margin_1,
        min(margin_2) as margin_2,
        min(margin_3) as margin_3,
        min(segment_position) as segment_position,
        count(case when has_stratum then 1 end) > 0 as has_stratum,
        count(case when has_covariate then 1 end) > 0 as has_covariate,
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
        coalesce(sum(observations_with_per), 0) as observations_with_per,
        -- As many equal observations would be as precise as these weighted ones (Kish, 1965).
        case
            when sum(observations_with_per) = 1 then 1
            else power(sum(weight * observations_with_per), 2) / nullif(sum(weight * weight * observations_with_per), 0)
        end as effective_count,
        coalesce(sum(open_units), 0) as open_units,
        coalesce(sum(cut_units), 0) as cut_units,
        coalesce(sum(dropped_units), 0) as dropped_units,
        coalesce(sum(null_units), 0) as null_units,
        coalesce(sum(invalid_units), 0) as invalid_units,
        coalesce(sum(repeated_units), 0) as repeated_units,
        coalesce(sum(undated_units), 0) as undated_units,
        -- The residuals return what the long sum behind the first mean rounded away.
        case
            when count(case when observations > 0 and sum_value is null then 1 end) = 0
                then max(arm_mean) + sum(sum_residual) / nullif(sum(sum_per), 0)
        end as mean,
        max(arm_covariate_mean) as covariate_mean,
        sum(sum_per) as sum_per,
        sum(per_by_per + sum_per * sum_per / nullif(observations, 0)) as per_squares,
        sum(sum_covariate_per) as sum_covariate_per,
        case
            when count(case when observations > 0 and value_by_value is null then 1 end) = 0 then sum(value_by_value)
        end as spread_within_cells,
        -- Sums of products over the arm's observations. Each is a part between cells, and then the part within them.
        sum(
            {{ ab_shrinkage._between_cells('residual', 'residual') }}
            + coalesce(value_by_value, 0) + 2 * centre_gap * value_by_per + centre_gap * centre_gap * per_by_per
        ) as residual_squares,
        sum(
            {{ ab_shrinkage._between_cells('residual', 'covariate_residual') }}
            + value_by_covariate - arm_covariate_mean * value_by_covariate_per
            + centre_gap * (per_by_covariate - arm_covariate_mean * per_by_covariate_per)
        ) as residual_products,
        sum(
            {{ ab_shrinkage._between_cells('covariate_residual', 'covariate_residual') }}
            + covariate_by_covariate - 2 * arm_covariate_mean * covariate_by_covariate_per
            + arm_covariate_mean * arm_covariate_mean * covariate_per_by_covariate_per
        ) as covariate_squares,
        sum(
            {{ ab_shrinkage._between_cells('residual', 'covariate_per') }}
            + value_by_covariate_per + centre_gap * per_by_covariate_per
        ) as residual_times_covariate_per,
        sum(
            {{ ab_shrinkage._between_cells('covariate_residual', 'per') }}
            + per_by_covariate - arm_covariate_mean * per_by_covariate_per
        ) as covariate_times_per,
        sum(
            {{ ab_shrinkage._between_cells('covariate_residual', 'covariate_per') }}
            + covariate_by_covariate_per - arm_covariate_mean * covariate_per_by_covariate_per
        ) as covariate_times_covariate_per,
        sum({{ ab_shrinkage._between_cells('per', 'covariate_per') }} + per_by_covariate_per) as per_times_covariate_per,
        sum(
            {{ ab_shrinkage._between_cells('covariate_per', 'covariate_per') }}
            + covariate_per_by_covariate_per
        ) as covariate_per_squares
    from offsets
    group by experiment_id, metric, dimension, segment, arm_key, exclusion, compared_with, is_copy
)

select
    *,
    -- 0 if all denominators, or clusters, are of one size. It nears the share of the largest as that comes to dominate.
    case
        when per_squares * effective_count > 1.000000001 * sum_per * sum_per
            then sqrt(per_squares / nullif(sum_per * sum_per, 0) - 1 / effective_count)
        else 0
    end as dominance,
    -- The count of units is itself wrong, and not just some unit's value.
    coalesce(problem = 'repeated_key' or (problem = 'invalid_value' and invalid_units = 0), false) as has_impossible_counts
from merged
