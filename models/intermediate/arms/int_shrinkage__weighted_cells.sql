-- One row per row of int_shrinkage__unit_cells, weighted by its stratum. The control's cells come once for each variant.
-- Without strata every weight is 1, and nothing changes. docs/method.md has the variance that this prepares.
{%- set arm_in_segment = 'partition by experiment_id, metric, dimension, segment, arm_key, exclusion, compared_with' %}
{%- set stratum_in_segment = arm_in_segment ~ ', stratum' %}
with unit_cells as (
    select
        *,
        case when exclusion is null then stratum end as analysed_stratum
    from {{ ref('int_shrinkage__unit_cells') }}
),

weights as (
    select * from {{ ref('int_shrinkage__weights') }}
),

joined as (
    select
        unit_cells.*,
        weights.stratum_size,
        weights.weight is not null as is_weighted,
        coalesce(weights.weight, 1) as weight,
        coalesce(weights.variant, '') as compared_with,
        coalesce(weights.is_copy, false) as is_copy,
        case when weights.weight = 0 then 0 else unit_cells.units end as compared_units,
        case when weights.weight = 0 then 0 else unit_cells.observations end as compared_observations,
        -- A stratum of one shows no variance of its own, so its distance from the others counts instead.
        case when weights.stratum_size > 1 then 1 / weights.stratum_size else 0 end as per_member
    from unit_cells
    left join weights
        on
            unit_cells.experiment_id = weights.experiment_id
            and unit_cells.metric = weights.metric
            and unit_cells.analysed_stratum = weights.stratum
            and unit_cells.arm_key = weights.arm_key
),

-- A stratum's means are over all of its members, and those outside the segment count as zero.
strata as (
    select
        *,
        {%- for variable in ['value', 'per', 'covariate', 'covariate_per'] %}
        weight * per_member * sum(sum_{{ variable }}) over ({{ stratum_in_segment }}) as stratum_{{ variable }},
        {%- endfor %}
        sum(compared_observations) over ({{ stratum_in_segment }}) as in_stratum_and_segment,
        sum(compared_observations) over ({{ arm_in_segment }}) as in_segment
    from joined
),

-- Measuring from a stratum's own mean uses up some of its variance, and this gives that back.
corrected as (
    select
        *,
        coalesce(1 / nullif(1 - per_member * (in_segment - in_stratum_and_segment) / nullif(in_segment - 1, 0), 0), 1) as correction
    from strata
)

select
    input_name,
    scanned_input,
    experiment_id,
    metric,
    dimension,
    segment,
    margin_1,
    margin_2,
    margin_3,
    segment_position,
    arm,
    arm_key,
    is_control,
    compared_with,
    is_copy,
    stratum is not null as has_stratum,
    scale,
    better,
    is_rate,
    is_proportion and not is_weighted as is_proportion,
    has_covariate,
    counts_in_findings and not is_copy as counts_in_findings,
    exclusion,
    problem,
    enrolled,
    assigned,
    compared_units as units,
    compared_observations as observations,
    case when weight = 0 then 0 else observations_with_per end as observations_with_per,
    weight,
    open_units,
    cut_units,
    dropped_units,
    null_units,
    invalid_units,
    repeated_units,
    undated_units,
    correction * compared_observations as inside_segment,
    coalesce(correction * compared_observations * (stratum_size / nullif(in_stratum_and_segment, 0) - 1), 0) as outside_segment,
    centre,
    coalesce(stratum_value, 0) as stratum_value,
    coalesce(stratum_per, 0) as stratum_per,
    coalesce(stratum_covariate, 0) as stratum_covariate,
    coalesce(stratum_covariate_per, 0) as stratum_covariate_per,
    weight * sum_value as sum_value,
    weight * sum_per as sum_per,
    weight * sum_covariate as sum_covariate,
    weight * sum_covariate_per as sum_covariate_per,
    correction * weight * weight * value_by_value as value_by_value,
    correction * weight * weight * value_by_per as value_by_per,
    correction * weight * weight * value_by_covariate as value_by_covariate,
    correction * weight * weight * value_by_covariate_per as value_by_covariate_per,
    correction * weight * weight * per_by_per as per_by_per,
    correction * weight * weight * per_by_covariate as per_by_covariate,
    correction * weight * weight * per_by_covariate_per as per_by_covariate_per,
    correction * weight * weight * covariate_by_covariate as covariate_by_covariate,
    correction * weight * weight * covariate_by_covariate_per as covariate_by_covariate_per,
    correction * weight * weight * covariate_per_by_covariate_per as covariate_per_by_covariate_per
from corrected
