-- One row per row of a `summaries` input.
-- depends_on: {{ ref('stg_shrinkage__inputs') }}
with reported as ({{ ab_shrinkage._read_reported('summaries') }})

select
    input_name,
    experiment_id,
    metric,
    dimension,
    segment,
    margin_1,
    margin_2,
    margin_3,
    arm,
    units,
    conversions,
    mean,
    variance
from reported
-- Spreadsheets leave blank rows behind.
where coalesce(experiment_id, metric, arm) is not null or units is not null
