-- One row per metric, part and standard deviation. Empty unless the method learns a prior.
select
    metric,
    scale,
    part,
    sd,
    weight
from {{ ref('int_shrinkage__priors') }}
