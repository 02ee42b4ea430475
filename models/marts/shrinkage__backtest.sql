-- One row per metric and method. Empty unless shrinkage__backtest is on.
select
    metric,
    scale,
    method,
    error,
    error_se,
    error_vs_raw
from {{ ref('int_shrinkage__backtest') }}
