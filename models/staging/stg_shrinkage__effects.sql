-- One row per row of an `effects` input, on the scale that it is analysed on.
with reported as (
    {% for input in inputs(['effects']) %}
        {{ 'union all' if not loop.first }}
        {{ effect_rows(input) }}
    {% else %}
        {{ no_rows(reported_columns(['effect', 'standard_error'])) }}
    {% endfor %}
),

checked as (
    select
        *,
        case
            when
                not {{ is_finite('effect') }} or not {{ is_finite('standard_error') }} or standard_error < 0
                or (scale = 'relative' and effect < -1)
                then 'invalid_value'
        end as problem
    from reported
    -- Spreadsheets leave blank rows behind.
    where coalesce(experiment_id, metric) is not null or effect is not null
)

select
    input_name,
    {{ (segment_keys() + margin_columns()) | join(', ') }},
    scale,
    better,
    problem,
    case when experiment_id is null or metric is null then 'null_ids' end as exclusion,
    case when problem is null then effect end as raw_effect,
    case when problem is not null then null when scale = 'relative' then {{ log1p('effect') }} else effect end as effect,
    case when problem is null then standard_error end as se
from checked
