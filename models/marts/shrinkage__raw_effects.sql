-- One row per experiment, metric, arm and segment, and one for the whole test.
{% do explain_missing_python() %}

select
    effects.experiment_id,
    effects.metric,
    effects.arm,
    nullif(effects.dimension, '') as dimension,
    nullif(effects.segment, '') as segment,
    {{ raw_columns('effects') }},
    effects.status
from {{ ref('int_shrinkage__effects') }} as effects
