-- One row per metric, part and standard deviation. Empty unless the method learns a prior.
-- depends_on: {{ ref('int_shrinkage__findings') }}
with priors as ({{ ab_shrinkage._select_priors() }})

select
    metric,
    part,
    sd,
    weight,
    scale,
    build_id
from priors
