-- One row per experiment, metric and arm, on the basis that a metric's experiments are compared on.
with toplines as (
    select
        effects.*,
        designs.is_trusted,
        designs.srm_p_value,
        -- Lifts, unless some experiment of the metric has no positive baseline to measure one from.
        case
            when
                effects.scale = 'relative'
                or count(case
                    when
                        effects.scale = 'absolute' and effects.raw_effect is not null
                        and coalesce(least(effects.control_mean, effects.variant_mean), -1) < 0
                        then 1
                end) over (partition by effects.metric) = 0
                then 'relative'
            else 'absolute'
        end as basis
    from {{ ref('int_shrinkage__effects') }} as effects
    inner join {{ ref('int_shrinkage__designs') }} as designs
        on {{ same('effects', 'designs', ['experiment_id', 'dimension']) }}
    where effects.dimension = ''
)

select
    *,
    case when basis = 'relative' then log_ratio else effect end as basis_effect,
    case when basis = 'relative' then log_ratio_se else se end as basis_se
from toplines
