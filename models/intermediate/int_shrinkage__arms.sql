-- One row per experiment, metric, dimension, segment and arm, and per reason for being left out.
-- macros/statistics/cells.sql explains y, w, x, v, e and f.
{% set keys = 'experiment_id, metric, dimension, segment, variant, exclusion' %}

with cells as (
    select * from {{ ref('stg_shrinkage__units') }}
    union all
    select * from {{ ref('stg_shrinkage__summaries') }}
),

-- Every spelling of the control is one arm.
keyed as (
    select
        *,
        case when not is_control then arm end as variant
    from cells
),

centred as (
    select
        *,
        {% for name, (over, under) in {'mean': 'yw', 'covariate_mean': 'xv'}.items() %}
            sum(sum_{{ over }}) over (partition by {{ keys }})
            / nullif(sum(sum_{{ under }}) over (partition by {{ keys }}), 0) as {{ name }}_if_any,
        {% endfor %}
        observations > 0 as has_observations
    from keyed
),

means as (
    select
        *,
        coalesce(mean_if_any, 0) as mean,
        coalesce(covariate_mean_if_any, 0) as covariate_mean
    from centred
),

residuals as (
    select
        *,
        sum_y - mean * sum_w as sum_e,
        coalesce(sum_x, 0) - covariate_mean * sum_v as sum_f
    from means
)

select
    experiment_id,
    metric,
    dimension,
    segment,
    exclusion,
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
        when not {{ any_row('has_observations and sum_y is null') }}
            then max(mean_if_any) + sum(sum_e) / nullif(sum(sum_w), 0)
    end as mean,
    max(covariate_mean) as covariate_mean,
    sum(sum_w) as sum_w,
    sum(sum_v) as sum_v,
    -- Clusters are single observations, with no spread of their own.
    case
        when not {{ any_row("origin = '' and has_observations and co_yy is null") }} then coalesce(sum(co_yy), 0)
    end as spread_of_y,
    {% for pair in ['ee', 'ef', 'ff', 'ev', 'fw', 'fv', 'wv', 'vv'] %}
        {{ sum_of_products(*pair) }} as sum_{{ pair }}{{ ',' if not loop.last }}
    {% endfor %}
from residuals
group by {{ keys }}
