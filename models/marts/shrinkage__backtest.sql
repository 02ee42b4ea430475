-- One row per metric and method. Empty unless shrinkage__backtest is on.
-- depends_on: {{ ref('int_shrinkage__findings') }}
with scores as ({{ ab_shrinkage._select_backtest() }})

select
    metric,
    method,
    error,
    error_se,
    error_vs_raw,
    scale,
    case when error_vs_raw is null then 'too_noisy' else 'ok' end as status,
    build_id
from scores
