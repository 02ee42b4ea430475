-- One row per experiment, metric, arm and segment, and one for the whole test.
{% do explain_missing_python() %}

select
    experiment_id,
    metric,
    arm,
    nullif(dimension, '') as dimension,
    nullif(segment, '') as segment,
    {{ raw_columns() }},
    status
from {{ ref('int_shrinkage__effects') }}
