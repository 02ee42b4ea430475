-- One row per experiment, metric, arm and segment, and one for the whole test.
-- depends_on: {{ ref('int_shrinkage__findings') }}
with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
)

select
    experiment_id,
    metric,
    arm,
    nullif(dimension, '') as dimension,
    nullif(segment, '') as segment,
    control_units,
    variant_units,
    control_mean,
    variant_mean,
    raw_effect,
    se as raw_se,
    raw_low,
    raw_high,
    relative_lift,
    z,
    p_value,
    scale,
    better,
    is_rate,
    status,
    confidence,
    build_id
from effects
