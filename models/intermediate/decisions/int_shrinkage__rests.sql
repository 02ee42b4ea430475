-- One row per experiment, arm, dimension that has exceptions, and metric at stake: the effect without those segments.
{%- set sides = ['control', 'variant'] %}
{%- set rest = 'partition by experiment_id, metric, arm, dimension' %}
with parts as (
    select * from {{ ref('int_shrinkage__rest_parts') }}
),

-- The rest is the kept segments. If the dimension misses some units, it is the whole test less the exceptions.
signed as (
    select
        *,
        case
            when is_covered and not is_whole and not is_left_out then 1
            when not is_covered and is_whole then 1
            when not is_covered and is_left_out then -1
            else 0
        end as part_sign,
        -- A ratio's mix of segments can differ between the arms for real, and so can that of a remainder.
        has_denominator or not is_covered as has_own_mix,
        case when is_covered then caution else whole_caution end as rest_caution
    from parts
),

weighted as {{ ab_shrinkage._dialect().computed_once }}(
    select
        *,
        {%- for side in sides %}
        case
            when has_own_mix then {{ side }}_size
            when control_size > 0 and variant_size > 0 then control_size + variant_size
            else 0
        end as {{ side }}_weight,
        {%- endfor %}
        case when is_whole then 0 else control_size + variant_size end as segment_size
    from signed
),

centred as (
    select
        *,
        {%- for side in sides %}
        sum(part_sign * {{ side }}_weight * {{ side }}_mean) over ({{ rest }})
        / nullif(sum(part_sign * {{ side }}_weight) over ({{ rest }}), 0) as {{ side }}_rest_mean{{ ',' if not loop.last }}
        {%- endfor %}
    from weighted
),

-- Where each arm has its own mix, the chance in that mix adds to the variance.
totals as (
    select
        experiment_id,
        metric,
        arm,
        dimension,
        role,
        has_sizes,
        is_covered,
        {%- for side in sides %}
        max({{ side }}_rest_mean) as {{ side }}_mean,
        sum(part_sign * {{ side }}_weight) as {{ side }}_weight,
        sum(
            part_sign * power(rest_caution * {{ side }}_weight, 2)
            * (
                {{ side }}_squared_se
                + case when has_own_mix then {{ side }}_concentration * power({{ side }}_mean - {{ side }}_rest_mean, 2) else 0 end
            )
        ) as {{ side }}_total_variance,
        {%- endfor %}
        max(overlap_factor) as overlap_factor,
        max(whole_gap) as whole_gap,
        sum(case when is_left_out then segment_size * (variant_mean - control_mean) end)
        / nullif(sum(case when is_left_out then segment_size end), 0) as left_out_gap,
        1 - sum(case when is_left_out then segment_size else 0 end)
        / nullif(case when is_covered then sum(segment_size) else max(whole_size) end, 0) as share_by_size
    from centred
    group by experiment_id, metric, arm, dimension, role, has_sizes, is_covered
),

gaps as {{ ab_shrinkage._dialect().computed_once }}(
    select
        *,
        case when control_weight > 0 and variant_weight > 0 and share_by_size > 1e-9 then variant_mean - control_mean end as gap,
        control_total_variance / nullif(power(control_weight, 2), 0) + variant_total_variance / nullif(power(variant_weight, 2), 0)
            as gap_variance
    from totals
),

-- Precision is a poor guide to size. But the topline lies between the rest and the exceptions, nearer to the larger.
placed as (
    select
        *,
        case when is_covered and not has_sizes then (whole_gap - left_out_gap) / nullif(gap - left_out_gap, 0) end as share_by_topline
    from gaps
)

select
    experiment_id,
    metric,
    arm,
    dimension,
    role,
    case when share_by_topline > 0 and share_by_topline < 1 then share_by_topline else share_by_size end as share,
    gap,
    case when has_sizes then control_mean end as control_mean,
    case when gap is not null and gap_variance >= 0 then sqrt(gap_variance * overlap_factor) end as gap_se
from placed
