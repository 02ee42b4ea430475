-- One row per experiment, metric, arm and segment.
{% set confidence = settings().confidence %}

with joined as {{ dialect().computed_once }} (
    select
        effects.*,
        {% for name in [
            'p_bonferroni', 'p_fdr', 'raw_rank', 'model_se', 'target_effect', 'shrinkage_factor', 'shrunk_effect',
            'posterior_se', 'prob_positive', 'prob_above_pool', 'shrunk_rank', 'q', 'q_df',
            'is_outlier', 'type_s_rate', 'type_m_ratio',
        ] %}
            posteriors.{{ name }},
        {% endfor %}
        -- A lone segment keeps its raw interval, which allows for a small sample.
        {% for name, sign in {'shrunk_low': '-', 'shrunk_high': '+'}.items() %}
            case
                when posteriors.q is null then posteriors.shrunk_effect {{ sign }} effects.half_width
                else posteriors.{{ name }}
            end as {{ name }},
        {% endfor %}
        designs.is_declared,
        designs.is_trusted,
        designs.days_run,
        posteriors.segment is null as is_oversized,
        case
            when effects.scale = 'relative' then effects.control_mean * {{ expm1('posteriors.shrunk_effect') }}
            else posteriors.shrunk_effect
        end as shrunk_difference,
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
    from {{ ref('int_shrinkage__effects') }} as effects
    inner join {{ ref('int_shrinkage__designs') }} as designs
        on {{ same('effects', 'designs', ['experiment_id', 'dimension']) }}
    left join {{ ref('int_shrinkage__posteriors') }} as posteriors on {{ same('effects', 'posteriors', segment_keys()) }}
    where effects.dimension <> ''
),

sized as {{ dialect().computed_once }} (
    select
        *,
        case
            when
                is_proportion and control_mean > 0 and control_mean < 1
                and control_mean + shrunk_difference between 0 and 1
                then {{ units_for_rate('control_mean', 'shrunk_difference', confidence) }}
            else {{ units_for_power('shrunk_effect', 'unit_variance', 'unit_variance', confidence) }}
        end as units_needed
    from joined
)

select
    {{ segment_keys() | join(', ') }},
    {{ raw_columns() }},
    p_bonferroni,
    p_fdr,
    raw_rank,
    model_se,
    {% for name in ['target_effect', 'shrunk_effect', 'shrunk_low', 'shrunk_high'] %}
        {{ shown(name) }} as {{ name }},
    {% endfor %}
    shrinkage_factor,
    posterior_se,
    prob_positive,
    prob_above_pool,
    shrunk_rank,
    q,
    q_df,
    case
        when not is_trusted then 'untrusted'
        when (better = 'higher' and shrunk_low > 0) or (better = 'lower' and shrunk_high < 0) then 'better'
        when shrunk_low > 0 or shrunk_high < 0 then 'worse'
        else 'unclear'
    end as verdict,
    is_outlier,
    type_s_rate,
    type_m_ratio,
    -- No test could find an effect that needs more.
    {{ whole_number('case when units_needed < 1e14 then units_needed end') }} as units_needed,
    {{ whole_number('case when units_needed < 1e14 and days_run > 0 then '
        ~ days_to_fill('units_needed', 'control_units + variant_units', 'days_run') ~ ' end') }} as days_needed,
    is_declared,
    is_trusted,
    {{ typed(text(settings().method), 'text') }} as method,
    case
        when is_oversized then 'too_many_segments'
        when status <> 'ok' then status
        when shrunk_effect is null then 'no_variation'
        when q is null then 'one_segment'
        else 'ok'
    end as status
from sized
