-- One row per experiment, metric, dimension, segment and arm, and per reason for being left out.
-- macros/statistics/cells.sql explains y, w, x, v, e and f.
{% set keys = ['experiment_key', 'metric_key', 'dimension', 'segment', 'arm_key', 'exclusion_key'] %}

with cells as (
    select * from {{ ref('stg_shrinkage__units') }}
    union all
    select * from {{ ref('stg_shrinkage__summaries') }}
),

-- Keys that are never null, so that they join. Every spelling of the control is one arm.
keyed as (
    select
        *,
        coalesce(experiment_id, '') as experiment_key,
        coalesce(metric, '') as metric_key,
        case when is_control then '' else coalesce(arm, '') end as arm_key,
        coalesce(exclusion, '') as exclusion_key
    from cells
),

means as (
    select
        {{ keys | join(', ') }},
        coalesce(sum(sum_y) / nullif(sum(sum_w), 0), 0) as mean,
        coalesce(sum(sum_x) / nullif(sum(sum_v), 0), 0) as covariate_mean
    from keyed
    group by {{ keys | join(', ') }}
),

residuals as (
    select
        keyed.*,
        means.mean,
        means.covariate_mean,
        keyed.sum_y - means.mean * keyed.sum_w as sum_e,
        coalesce(keyed.sum_x, 0) - means.covariate_mean * keyed.sum_v as sum_f
    from keyed
    inner join means on {{ same('keyed', 'means', keys) }}
)

select
    nullif(experiment_key, '') as experiment_id,
    nullif(metric_key, '') as metric,
    dimension,
    segment,
    nullif(exclusion_key, '') as exclusion,
    min(arm) as arm,
    {% for name in ['input_name', 'scale', 'better'] + margin_columns() %}
        min({{ name }}) as {{ name }},
    {% endfor %}
    {{ any_row('is_control') }} as is_control,
    {{ any_row('is_primary') }} as is_primary,
    {{ count_where('not is_rate') }} = 0 as is_rate,
    {{ count_where('not is_proportion') }} = 0 as is_proportion,
    coalesce(min(problem), case when min(origin) <> max(origin) then 'repeated_key' end) as problem,
    {% for name in cell_counts() %}
        coalesce(sum({{ name }}), 0) as {{ name }},
    {% endfor %}
    min(first_seen) as first_seen,
    max(last_seen) as last_seen,
    -- The residuals return what the long sum behind the first mean rounded away.
    case
        when not {{ any_row('observations > 0 and sum_y is null') }}
            then max(mean) + sum(sum_e) / nullif(sum(sum_w), 0)
    end as mean,
    max(covariate_mean) as covariate_mean,
    sum(sum_w) as sum_w,
    sum(sum_v) as sum_v,
    case when not {{ any_row('observations > 0 and co_yy is null') }} then sum(co_yy) end as spread_of_y,
    {% for pair in ['ee', 'ef', 'ff', 'ev', 'fw', 'fv', 'wv', 'vv'] %}
        {{ sum_of_products(*pair) }} as sum_{{ pair }}{{ ',' if not loop.last }}
    {% endfor %}
from residuals
group by {{ keys | join(', ') }}
