-- One row per experiment, metric, arm and segment.
-- depends_on: {{ ref('int_shrinkage__findings') }}
{%- set computed_once = ab_shrinkage._dialect().computed_once %}
with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
    where dimension <> ''
),

unranked_posteriors as ({{ ab_shrinkage._select_posteriors() }}),

raw_ranks as (
    select * from {{ ref('int_shrinkage__raw_ranks') }}
),

pools as (
    select * from {{ ref('int_shrinkage__pools') }}
),

designs as (
    select * from {{ ref('int_shrinkage__designs') }}
),

toplines as (
    select * from {{ ref('int_shrinkage__toplines') }}
),

programme as ({{ ab_shrinkage._select_programme() }}),

crosses as (
    select * from {{ ref('stg_shrinkage__inputs') }}
),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

gains as (
    select
        unranked_posteriors.*,
        pools.direction * unranked_posteriors.shrunk_effect as shrunk_gain
    from unranked_posteriors
    inner join pools
        on
            unranked_posteriors.experiment_id = pools.experiment_id
            and unranked_posteriors.metric = pools.metric
            and unranked_posteriors.arm = pools.arm
            and unranked_posteriors.dimension = pools.dimension
),

posteriors as (
    select
        *,
        {{ ab_shrinkage._rank_in_pool('shrunk_gain') | indent(4) }} as shrunk_rank
    from gains
),

joined as {{ computed_once }}(
    select
        effects.*,
        {{ ab_shrinkage._readable_label('effects', 'crosses') | indent(4) }} as label,
        raw_ranks.raw_rank,
        raw_ranks.p_bonferroni,
        raw_ranks.p_fdr,
        coalesce(raw_ranks.is_harmed, false) as is_harmed,
        -- Only a pool past the limit is not ranked.
        raw_ranks.segment is null as is_oversized,
        posteriors.model_se,
        posteriors.target_effect,
        posteriors.shrinkage_factor,
        posteriors.shrunk_effect,
        posteriors.shrunk_rank,
        posteriors.posterior_se,
        posteriors.prob_positive,
        posteriors.prob_above_pool,
        posteriors.q,
        posteriors.q_df,
        posteriors.is_outlier,
        posteriors.pooled_effect,
        posteriors.type_m_ratio,
        -- A lone segment keeps its raw interval, which allows for a small sample.
        case when posteriors.q is null then posteriors.shrunk_effect - effects.half_width else posteriors.shrunk_low end as shrunk_low,
        case when posteriors.q is null then posteriors.shrunk_effect + effects.half_width else posteriors.shrunk_high end as shrunk_high,
        designs.is_declared,
        designs.is_trusted,
        designs.days_run,
        build.critical_z,
        build.one_sided_z,
        build.power_z,
        build.has_python,
        coalesce(posteriors.method, build.method) as method,
        {{ ab_shrinkage._shared_build_id(['effects', 'posteriors']) }} as shared_build_id,
        -- The part of the topline that the metric's other tests put down to luck. A new test will not have it.
        (toplines.basis_effect - programme.shrunk_effect)
        * case when toplines.basis = effects.scale then 1 else effects.control_mean end as topline_luck,
        -- Of one unit, summed over the arms. In a clustered test it includes the cost of clustering.
        case
            when effects.scale = 'absolute' and posteriors.model_se = effects.se
                then
                    effects.control_variance * effects.control_units / effects.control_count
                    + effects.variant_variance * effects.variant_units / effects.variant_count
            else
                2 * power(posteriors.model_se, 2) * effects.control_units * effects.variant_units
                / nullif(effects.control_units + effects.variant_units, 0)
        end as unit_variance
    from effects
    cross join build
    inner join designs
        on
            effects.experiment_id = designs.experiment_id
            and effects.metric = designs.metric
            and effects.arm = designs.arm
            and effects.dimension = designs.dimension
    left join crosses on effects.input_name = crosses.input_name and effects.dimension = crosses.dimension
    left join toplines on effects.experiment_id = toplines.experiment_id and effects.metric = toplines.metric and effects.arm = toplines.arm
    left join programme
        on effects.experiment_id = programme.experiment_id and effects.metric = programme.metric and effects.arm = programme.arm
    left join posteriors
        on
            effects.experiment_id = posteriors.experiment_id
            and effects.metric = posteriors.metric
            and effects.arm = posteriors.arm
            and effects.dimension = posteriors.dimension
            and effects.segment = posteriors.segment
    left join raw_ranks
        on
            effects.experiment_id = raw_ranks.experiment_id
            and effects.metric = raw_ranks.metric
            and effects.arm = raw_ranks.arm
            and effects.dimension = raw_ranks.dimension
            and effects.segment = raw_ranks.segment
),

ranged as {{ computed_once }}(
    select
        *,
        shrunk_effect - (1 - shrinkage_factor) * coalesce(topline_luck, 0) as effect_to_confirm,
        (shrunk_high - shrunk_low) / (2 * critical_z) as spread
    from joined
),

sized as {{ computed_once }}(
    select
        *,
        case
            when sign(effect_to_confirm) = sign(shrunk_effect)
                then {{ ab_shrinkage._units_to_confirm(
                    'effect_to_confirm', 'spread', 'unit_variance', 'critical_z', 'power_z'
                ) | indent(8) }}
        end as units_needed,
        case when shrunk_low > 0 then 1 when shrunk_high < 0 then -1 end as side_of_range,
        sign(coalesce(variant_mean - control_mean, raw_effect)) as raw_side
    from ranged
)

select
    experiment_id,
    metric,
    arm,
    dimension,
    segment,
    label,
    segment_position as position,
    control_units,
    variant_units,
    control_mean,
    variant_mean,
    raw_effect,
    se as raw_se,
    raw_low,
    raw_high,
    relative_lift,
    z,
    p_value,
    p_bonferroni,
    p_fdr,
    raw_rank,
    model_se,
    {{ ab_shrinkage._as_shown('target_effect') }} as target_effect,
    shrinkage_factor,
    {{ ab_shrinkage._as_shown('shrunk_effect') }} as shrunk_effect,
    posterior_se,
    {{ ab_shrinkage._as_shown('shrunk_low') }} as shrunk_low,
    {{ ab_shrinkage._as_shown('shrunk_high') }} as shrunk_high,
    prob_positive,
    prob_above_pool,
    shrunk_rank,
    q,
    q_df,
    case
        when not is_trusted then 'untrusted'
        -- A small segment's own clear harm stands, even where the others pull its range up to zero.
        when is_harmed and has_python then 'worse'
        when side_of_range * cautious_z > one_sided_z and side_of_range = direction then 'better'
        when side_of_range * cautious_z > one_sided_z then 'worse'
        when side_of_range * pooled_effect > 0 and q is not null then 'follows_overall'
        else 'unclear'
    end as verdict,
    is_harmed,
    is_outlier,
    case when raw_side > 0 then 1 - prob_positive when raw_side < 0 then prob_positive end as type_s_rate,
    type_m_ratio,
    -- No test could find an effect that needs more.
    case when units_needed < 1e14 then {{ ab_shrinkage._whole_number('units_needed') }} end as units_needed,
    case
        when units_needed < 1e14 and days_run > 0
            then {{ ab_shrinkage._whole_number(
                ab_shrinkage._days_to_fill('units_needed', 'control_units + variant_units', 'days_run')
            ) }}
    end as days_needed,
    is_declared,
    is_trusted,
    method,
    scale,
    better,
    is_rate,
    case
        when is_oversized then 'too_many_segments'
        when status <> 'ok' then status
        when not has_python then 'no_python'
        when shrunk_effect is null then 'no_variation'
        when q is null then 'one_segment'
        else 'ok'
    end as status,
    confidence,
    shared_build_id as build_id
from sized
