-- One row per segment, with what shrinkage reads. A pool past the limit never reaches Python.
{{ config(materialized='table' if target.type == 'bigquery' else 'view') }}

with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
    where dimension <> ''
),

oversized as (
    select {{ pool_keys() | join(', ') }}
    from effects
    group by {{ pool_keys() | join(', ') }}
    having count(*) > {{ settings().most_segments }}
)

select
    {% for name in segment_keys() + margin_columns() + [
        'scale', 'better', 'raw_effect', 'effect', 'se', 'p_value', 'control_count', 'variant_count',
        'control_mean', 'variant_mean', 'control_variance', 'variant_variance',
    ] %}
        effects.{{ name }},
    {% endfor %}
    designs.is_trusted
from effects
inner join {{ ref('int_shrinkage__designs') }} as designs
    on {{ same('effects', 'designs', ['experiment_id', 'dimension']) }}
left join oversized on {{ same('effects', 'oversized', pool_keys()) }}
where oversized.metric is null
