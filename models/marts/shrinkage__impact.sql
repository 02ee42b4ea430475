-- One row per metric: what the shipped arms add up to.
{% set z = critical_z(settings().confidence) %}

with planned as (
    select * from {{ ref('stg_shrinkage__plan') }}
),

plan_says as (
    select count(is_shipped) > 0 as what_shipped from planned
),

arms as (
    select
        toplines.*,
        programme.shrunk_effect,
        programme.posterior_se,
        programme.error_from_mean,
        programme.error_from_factor,
        case when toplines.better = 'lower' then -1 else 1 end * toplines.raw_effect as gain,
        case
            when plan_says.what_shipped then coalesce(planned.is_shipped, false)
            else coalesce(toplines.p_value < {{ 1 - settings().confidence }}
                and case when toplines.better = 'lower' then -1 else 1 end * toplines.raw_effect > 0, false)
        end as is_candidate
    from {{ ref('int_shrinkage__toplines') }} as toplines
    cross join plan_says
    left join planned on toplines.experiment_id = planned.experiment_id and lower(toplines.arm) = planned.arm_key
    left join {{ ref('int_shrinkage__programme') }} as programme on {{ same('toplines', 'programme', pool_keys()[:3]) }}
),

-- An experiment ships one arm.
chosen as (
    select
        *,
        is_trusted and basis_effect is not null and coalesce(basis_se > 0, false) as is_usable,
        is_candidate and row_number() over (
            partition by experiment_id, metric, is_candidate order by gain desc nulls last, {{ sortable('arm') }}
        ) = 1 as is_shipped
    from arms
),

{% set counts = 'is_shipped and is_usable' %}
totals as (
    select
        metric,
        basis as scale,
        {{ count_where(counts) }} as shipped,
        {{ count_where('is_shipped and not is_trusted') }} as left_out,
        {{ count_where('is_shipped and is_trusted and not is_usable') }} as unmeasured,
        count(shrunk_effect) > 0 as has_prior,
        sum(case when {{ counts }} then basis_effect else 0 end) as raw_sum,
        sum(case when {{ counts }} then shrunk_effect else 0 end) as shrunk_sum,
        -- Errors in the prior are shared by all tests, so they add up before they are squared.
        sqrt(
            sum(case when {{ counts }} then power(posterior_se, 2) else 0 end)
            + power(sum(case when {{ counts }} then error_from_mean else 0 end), 2)
            + power(sum(case when {{ counts }} then error_from_factor else 0 end), 2)
        ) as shrunk_se
    from chosen
    group by metric, basis
)

select
    metric,
    scale,
    shipped,
    left_out,
    unmeasured,
    {{ shown('raw_sum') }} as raw_total,
    {% for name, sum in {
        'shrunk_total': 'shrunk_sum',
        'shrunk_low': 'shrunk_sum - ' ~ z ~ ' * shrunk_se',
        'shrunk_high': 'shrunk_sum + ' ~ z ~ ' * shrunk_se',
    }.items() %}
        case when has_prior then {{ shown(sum) }} end as {{ name }},
    {% endfor %}
    case when has_prior then 'ok' else 'too_few_experiments' end as status
from totals
