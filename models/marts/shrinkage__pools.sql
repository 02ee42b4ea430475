-- One row per experiment, metric, arm and dimension.
{% set keys = pool_keys() | join(', ') %}
{% set fitted = ['pooled_se', 'q', 'q_df', 'q_p_value', 'tau2', 'tau', 'tau_low', 'tau_high', 'i2'] %}

with pools as (
    select
        {{ keys }},
        min(scale) as scale,
        count(*) as all_segments
    from {{ ref('int_shrinkage__effects') }}
    where dimension <> ''
    group by {{ keys }}
),

-- Each segment's row carries its pool's fit.
fits as (
    select
        {{ keys }},
        {% for name in ['pooled_effect'] + fitted %}
            max({{ name }}) as {{ name }},
        {% endfor %}
        count(shrunk_effect) as segments
    from {{ ref('int_shrinkage__posteriors') }}
    group by {{ keys }}
)

select
    {% for name in pool_keys() + ['scale'] %}
        pools.{{ name }},
    {% endfor %}
    {% for name in fitted %}
        fits.{{ name }},
    {% endfor %}
    {{ shown('fits.pooled_effect', 'pools.scale') }} as pooled_effect,
    coalesce(fits.segments, 0) as segments,
    pools.all_segments - coalesce(fits.segments, 0) as segments_left_out,
    {{ typed(text(settings().method), 'text') }} as method,
    case
        when fits.segments is null then 'too_many_segments'
        when fits.segments = 0 then 'no_segments'
        when fits.segments = 1 then 'one_segment'
        else 'ok'
    end as status
from pools
left join fits on {{ same('pools', 'fits', pool_keys()) }}
