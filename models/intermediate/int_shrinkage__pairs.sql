-- One row per segment and variant arm, beside its control: each one's count, mean and variance.
{% set sides = ['control', 'variant'] %}
{% set place = ['experiment_id', 'metric', 'dimension', 'segment'] %}

with arms as (
    select * from {{ ref('int_shrinkage__arms') }}
    where exclusion is null
),

segments as (
    select
        {{ place | join(', ') }},
        {% for name in ['input_name', 'scale', 'better'] + margin_columns() %}
            min({{ name }}) as {{ name }}{{ ',' if not loop.last }}
        {% endfor %}
    from arms
    group by {{ place | join(', ') }}
),

variants as (
    select distinct
        experiment_id,
        metric,
        arm
    from arms
    where not is_control
),

controlled as (
    select distinct
        experiment_id,
        metric
    from arms
    where is_control
),

-- A segment keeps its row where either arm is absent.
pairs as (
    select
        segments.*,
        coalesce(variants.arm, '(missing)') as arm,
        {% for side in sides %}
            coalesce({{ side }}_arm.units, 0) as {{ side }}_units,
            coalesce({{ side }}_arm.observations, 0) as {{ side }}_count,
            case when {{ side }}_arm.problem is null then {{ side }}_arm.mean end as {{ side }}_plain_mean,
            {% for name in [
                'covariate_mean', 'spread_of_y', 'sum_w', 'sum_v',
                'sum_ee', 'sum_ef', 'sum_ff', 'sum_ev', 'sum_fw', 'sum_fv', 'sum_wv', 'sum_vv',
            ] %}
                {{ side }}_arm.{{ name }} as {{ side }}_{{ name }},
            {% endfor %}
        {% endfor %}
        {% for name in ['is_rate', 'is_proportion'] %}
            coalesce(control_arm.{{ name }}, true) and coalesce(variant_arm.{{ name }}, true) as {{ name }},
        {% endfor %}
        coalesce(
            control_arm.problem, variant_arm.problem, case when controlled.metric is null then 'no_control' end
        ) as problem
    from segments
    left join variants on {{ same('segments', 'variants', place[:2]) }}
    left join controlled on {{ same('segments', 'controlled', place[:2]) }}
    left join arms as control_arm on {{ same('segments', 'control_arm', place) }} and control_arm.is_control
    left join arms as variant_arm
        on {{ same('segments', 'variant_arm', place) }} and variants.arm = variant_arm.arm and not variant_arm.is_control
),

-- How far each arm's mean, and its covariate's, is from that of both arms together.
gaps as {{ dialect().computed_once }} (
    select
        *,
        {% for side, other in [sides, sides | reverse] %}
            ({{ side }}_plain_mean - {{ other }}_plain_mean) * {{ other }}_sum_w
            / nullif(control_sum_w + variant_sum_w, 0) as {{ side }}_gap,
            ({{ side }}_covariate_mean - {{ other }}_covariate_mean) * {{ other }}_sum_v
            / nullif(control_sum_v + variant_sum_v, 0) as {{ side }}_covariate_gap{{ ',' if not loop.last }}
        {% endfor %}
    from pairs
),

both_arms as (
    select
        *,
        {% for side in sides %}
            {{ '+' if not loop.first }} {{ side }}_sum_ef + {{ side }}_gap * {{ side }}_sum_fw
            + {{ side }}_covariate_gap * ({{ side }}_sum_ev + {{ side }}_gap * {{ side }}_sum_wv)
        {% endfor %} as sum_ef,
        {% for side in sides %}
            {{ '+' if not loop.first }} {{ side }}_sum_ff
            + {{ side }}_covariate_gap * (2 * {{ side }}_sum_fv + {{ side }}_covariate_gap * {{ side }}_sum_vv)
        {% endfor %} as sum_ff
    from gaps
),

-- CUPED has one slope for both arms. It is zero without a covariate that varies.
slopes as {{ dialect().computed_once }} (
    select
        *,
        coalesce(case
            when
                sum_ff > 1e-26 * power(control_covariate_mean, 2) * (control_sum_vv + variant_sum_vv)
                and control_sum_v <> 0 and variant_sum_v <> 0
                then sum_ef / sum_ff * (control_sum_v + variant_sum_v) / nullif(control_sum_w + variant_sum_w, 0)
        end, 0) as slope
    from both_arms
),

adjusted as (
    select
        *,
        {% for side in sides %}
            {% set tilt = 'coalesce(slope * ' ~ side ~ '_sum_w / nullif(' ~ side ~ '_sum_v, 0), 0)' %}
            {{ side }}_plain_mean - coalesce(slope * {{ side }}_covariate_gap, 0) as {{ side }}_mean,
            {{ side }}_sum_ee - 2 * {{ tilt }} * {{ side }}_sum_ef
            + power({{ tilt }}, 2) * {{ side }}_sum_ff as {{ side }}_squares{{ ',' if not loop.last }}
        {% endfor %}
    from slopes
)

select
    input_name,
    {{ (segment_keys() + margin_columns()) | join(', ') }},
    scale,
    better,
    is_rate,
    is_proportion,
    problem,
    {% for side in sides %}
        {{ side }}_units,
        {{ side }}_count,
        {{ side }}_mean,
        -- Of one observation, by the delta method. What is only rounding error is zero.
        case
            when {{ side }}_mean is null or {{ side }}_spread_of_y is null then null
            when not is_proportion and {{ side }}_count < 2 then null
            when
                {{ side }}_squares <= 1e-13 * ({{ side }}_spread_of_y + abs({{ side }}_sum_ee))
                + 1e-28 * power({{ side }}_mean * {{ side }}_sum_w, 2) / {{ side }}_count
                then 0
            else
                {{ side }}_squares / power({{ side }}_sum_w / {{ side }}_count, 2)
                / case when is_proportion then {{ side }}_count else {{ side }}_count - 1 end
        end as {{ side }}_variance{{ ',' if not loop.last }}
    {% endfor %}
from adjusted
