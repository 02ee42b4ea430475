-- One row per experiment, metric and variant whose covariate differs from the control's by more than chance gives.
with arms as (
    select
        input_name,
        experiment_id,
        metric,
        arm,
        is_control,
        compared_with,
        units,
        observations,
        covariate_mean,
        -- Of one observation, by the delta method.
        covariate_squares / power(sum_covariate_per / observations, 2) / (observations - 1) as variance
    from {{ ref('int_shrinkage__arms') }}
    where dimension = '' and exclusion is null and problem is null and has_covariate and observations > 1 and sum_covariate_per <> 0
),

pairs as (
    select
        variant.input_name,
        variant.experiment_id,
        variant.metric,
        variant.arm,
        control.units + variant.units as units,
        control.observations + variant.observations - 2 as df,
        count(*) over (partition by variant.experiment_id) as tests,
        power(variant.covariate_mean - control.covariate_mean, 2) as squared_gap,
        -- With a skewed covariate and an uneven split, either of Welch's and the pooled variance can be too small.
        greatest(
            control.variance / control.observations + variant.variance / variant.observations,
            control.variance / variant.observations + variant.variance / control.observations,
            1e-20 * power(abs(control.covariate_mean) + abs(variant.covariate_mean), 2)
        ) as squared_se
    from arms as variant
    inner join arms as control
        on
            variant.experiment_id = control.experiment_id
            and variant.metric = control.metric
            and variant.compared_with = control.compared_with
    where control.is_control and not variant.is_control
),

-- The left side turns t squared into about z squared. 10.83 is p = 0.001, shared among the experiment's covariates.
gaps as (
    select * from pairs
    where (df - 0.5) * ln(1 + squared_gap / nullif(squared_se, 0) / df) > 10.83 + 2 * ln(tests)
)

select
    'covariate_mismatch' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    arm,
    units as affected_rows,
    true as breaks_trust,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': the covariate differs between the
        control and arm '{arm}' (p < 0.001), so the metric is untrusted. Check that it dates from before exposure. If
        events have dates that are stored as midnight, cast that column to a date.
    ") }} as message
from gaps
