-- One row per row of an `effects` input, on the scale that it is analysed on.
-- depends_on: {{ ref('stg_shrinkage__inputs') }}
with all_rows as ({{ ab_shrinkage._read_reported('effects') }}),

plan_lists as ({{ ab_shrinkage._select_from_plan('stg_shrinkage__plan_lists') }}),

reported as ({{ ab_shrinkage._keep_chosen_metrics('all_rows', 'plan_lists') }}),

metrics as ({{ ab_shrinkage._list_reported_metrics('effects') }}),

checked as (
    select
        reported.*,
        coalesce(metrics.scale, 'absolute') as scale,
        coalesce(metrics.better, 'higher') as better,
        case
            when
                not {{ ab_shrinkage._is_finite('reported.effect') }}
                or not {{ ab_shrinkage._is_finite('reported.standard_error') }}
                or reported.standard_error < 0
                or (metrics.scale = 'relative' and reported.effect < -1)
                then 'invalid_value'
        end as problem
    from reported
    left join metrics on reported.input_name = metrics.input_name and lower(reported.metric) = lower(metrics.metric)
    -- Spreadsheets leave blank rows behind.
    where coalesce(reported.experiment_id, reported.metric) is not null or reported.effect is not null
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
    problem,
    case when experiment_id is null or metric is null then 'null_ids' end as exclusion,
    case when problem is null then effect end as raw_effect,
    case
        when problem is not null then null
        when scale = 'relative' then {{ ab_shrinkage._log_of_one_plus('effect') }}
        else effect
    end as effect,
    case when problem is null then standard_error end as se
from checked
