-- One row per row of a `summaries` input.
-- depends_on: {{ ref('stg_shrinkage__inputs') }}
with all_rows as ({{ ab_shrinkage._read_reported('summaries') }}),

plan_lists as ({{ ab_shrinkage._select_from_plan('stg_shrinkage__plan_lists') }}),

reported as ({{ ab_shrinkage._keep_chosen_metrics('all_rows', 'plan_lists') }}),

metrics as ({{ ab_shrinkage._list_reported_metrics('summaries') }})

select
    reported.input_name,
    reported.experiment_id,
    reported.metric,
    reported.dimension,
    reported.segment,
    reported.margin_1,
    reported.margin_2,
    reported.margin_3,
    reported.segment_position,
    reported.arm,
    reported.is_named_control,
    reported.units,
    reported.conversions,
    reported.mean,
    reported.variance,
    coalesce(metrics.scale, 'absolute') as scale,
    coalesce(metrics.better, 'higher') as better
from reported
left join metrics on reported.input_name = metrics.input_name and lower(reported.metric) = lower(metrics.metric)
-- Spreadsheets leave blank rows behind.
where coalesce(reported.experiment_id, reported.metric, reported.arm) is not null or reported.units is not null
