-- One row per row of a `summaries` input.
-- depends_on: {{ ref('stg_shrinkage__inputs') }}
with reported as ({{ ab_shrinkage._read_reported('summaries') }}),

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
