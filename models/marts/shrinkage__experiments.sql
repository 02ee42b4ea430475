-- One row per experiment, metric and arm.
with toplines as (
    select
        *,
        case
            when raw_low is not null
                then se * {{ sequential_multiple('control_count + variant_count', settings().confidence) }}
        end as sequential_width
    from {{ ref('int_shrinkage__toplines') }}
)

select
    toplines.experiment_id,
    toplines.metric,
    toplines.arm,
    {{ raw_columns('toplines.') }},
    {{ shown('toplines.effect - toplines.sequential_width', 'toplines.scale') }} as sequential_low,
    {{ shown('toplines.effect + toplines.sequential_width', 'toplines.scale') }} as sequential_high,
    toplines.srm_p_value,
    toplines.is_trusted,
    {% for name in ['shrunk_effect', 'shrunk_low', 'shrunk_high'] %}
        {{ shown('programme.' ~ name, 'toplines.basis') }}
        * case when toplines.basis = toplines.scale then 1 else toplines.control_mean end as {{ name }},
    {% endfor %}
    case
        when toplines.status <> 'ok' then toplines.status
        when not toplines.is_trusted then 'untrusted'
        when toplines.basis_effect is null then 'mean_not_positive'
        when programme.shrunk_effect is null then 'too_few_experiments'
        else 'ok'
    end as status
from toplines
left join {{ ref('int_shrinkage__programme') }} as programme on {{ same('toplines', 'programme', pool_keys()[:3]) }}
