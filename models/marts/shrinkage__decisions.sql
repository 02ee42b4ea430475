-- One row per experiment: what to ship, to whom, and what that is worth.
with reasons as (
    select * from {{ ref('int_shrinkage__reasons') }}
),

build as (
    select * from {{ ref('int_shrinkage__build') }}
)

select
    reasons.experiment_id,
    reasons.state,
    reasons.primary_metric,
    reasons.arm,
    reasons.decision,
    reasons.reason,
    nullif(reasons.except_dimension, '') as except_dimension,
    reasons.except_segments,
    case when reasons.decision = 'do_not_ship' then reasons.broken_guardrails end as broken_guardrails,
    reasons.expected_effect,
    reasons.expected_low,
    reasons.expected_high,
    reasons.yearly_gain,
    reasons.yearly_low,
    reasons.yearly_high,
    reasons.cause = 'better' and reasons.is_shrunk as is_shrunk,
    reasons.scale,
    reasons.better,
    reasons.is_rate,
    build.confidence,
    case when reasons.is_one_build then {{ ab_shrinkage._shared_build_id(['reasons']) }} end as build_id
from reasons
cross join build
