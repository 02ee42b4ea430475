-- One row per segment of a dimension that has exceptions, and one for the whole test, for each metric at stake.
{%- set sides = ['control', 'variant'] %}
with exceptions as (
    select distinct
        experiment_id,
        arm,
        dimension,
        segment
    from {{ ref('int_shrinkage__harms') }}
    where is_exception
),

effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

designs as (
    select * from {{ ref('int_shrinkage__designs') }}
    where is_trusted
),

stakes as (
    select * from {{ ref('int_shrinkage__stakes') }}
),

dimensions as (
    select
        experiment_id,
        arm,
        dimension,
        count(*) as exception_count
    from exceptions
    group by experiment_id, arm, dimension
),

chosen as (
    select
        effects.*,
        dimensions.dimension as except_dimension,
        dimensions.exception_count,
        stakes.role,
        stakes.has_denominator,
        effects.dimension = '' as is_whole,
        exceptions.segment is not null as is_left_out,
        count(case when effects.dimension = '' then effects.denominator end) over (
            partition by effects.experiment_id, effects.metric, effects.arm
        ) > 0 as has_sizes,
        case when effects.se > 0 and effects.effect is not null then power(greatest(effects.se, 1e-40), -2) end as effect_precision
    from dimensions
    inner join stakes on dimensions.experiment_id = stakes.experiment_id
    inner join designs
        on
            dimensions.experiment_id = designs.experiment_id
            and stakes.metric = designs.metric
            and dimensions.arm = designs.arm
            and dimensions.dimension = designs.dimension
    inner join effects
        on dimensions.experiment_id = effects.experiment_id and stakes.metric = effects.metric and dimensions.arm = effects.arm
    left join exceptions
        on
            effects.experiment_id = exceptions.experiment_id
            and effects.arm = exceptions.arm
            and effects.dimension = exceptions.dimension
            and effects.segment = exceptions.segment
    where effects.dimension in (dimensions.dimension, '')
),

-- `effects` inputs have no means or sizes. Their effect stands in for the variant's mean, and their precision for a size.
-- A segment that lacks an arm has a size of zero.
sized as {{ ab_shrinkage._dialect().computed_once }}(
    select
        experiment_id,
        metric,
        arm,
        except_dimension as dimension,
        exception_count,
        role,
        has_denominator,
        is_whole,
        is_left_out,
        has_sizes,
        coalesce(caution, 1) as caution,
        coalesce(case when has_sizes then control_mean end, 0) as control_mean,
        coalesce(case when has_sizes then variant_mean else effect end, 0) as variant_mean,
        case
            when not has_sizes then coalesce(effect_precision, 0)
            when control_mean is not null and denominator is not null then control_denominator
            else 0
        end as control_size,
        case
            when not has_sizes then coalesce(effect_precision, 0)
            when variant_mean is not null and denominator is not null then denominator - control_denominator
            else 0
        end as variant_size,
        {%- for side in sides %}
        {{ side }}_variance,
        {{ side }}_count,
        coalesce({{ side }}_concentration, 0) as {{ side }}_concentration,
        {%- endfor %}
        case when has_sizes then control_units + variant_units else effect_precision end as extent,
        control_count + variant_count as observations,
        1 / nullif(control_concentration + variant_concentration, 0) as even_observations,
        power(denominator * gap_se, 2) as total_variance
    from chosen
),

compared as (
    select
        experiment_id,
        metric,
        arm,
        dimension,
        {%- for side in sides %}
        max(case when is_whole then {{ side }}_variance end) as whole_{{ side }}_variance,
        {%- endfor %}
        max(case when is_whole then caution end) as whole_caution,
        max(case when is_whole then variant_mean - control_mean end) as whole_gap,
        max(case when is_whole then control_size + variant_size end) as whole_size,
        {%- for amount in ['extent', 'observations', 'even_observations', 'total_variance'] %}
        sum(case when not is_whole then {{ amount }} end) / nullif(max(case when is_whole then {{ amount }} end), 0) as {{ amount }}_ratio,
        {%- endfor %}
        count(case when is_left_out then 1 end) = max(exception_count) as has_every_exception
    from sized
    group by experiment_id, metric, arm, dimension
)

select
    sized.experiment_id,
    sized.metric,
    sized.arm,
    sized.dimension,
    sized.role,
    sized.has_denominator,
    sized.is_whole,
    sized.is_left_out,
    sized.has_sizes,
    sized.caution,
    {%- for side in sides %}
    sized.{{ side }}_mean,
    sized.{{ side }}_size,
    sized.{{ side }}_concentration,
    -- A segment that is too thin for a variance takes the whole test's.
    coalesce(
        case
            when sized.has_sizes
                then coalesce(sized.{{ side }}_variance, compared.whole_{{ side }}_variance) / nullif(sized.{{ side }}_count, 0)
            else 0.5 / sized.extent
        end,
        0
    ) as {{ side }}_squared_se,
    {%- endfor %}
    compared.whole_caution,
    compared.whole_gap,
    compared.whole_size,
    -- Precision is only a rough guide to what is covered.
    compared.extent_ratio >= case when sized.has_sizes then 0.999 else 0.75 end as is_covered,
    -- Clusters that span segments tie their errors together. The topline shows how far, but it also holds the spread
    -- between segments, so the number of segments that a cluster spans is a bound.
    case
        when compared.observations_ratio > 1.001 and compared.total_variance_ratio > 0 and compared.even_observations_ratio > 1
            then greatest(least(1 / compared.total_variance_ratio, compared.even_observations_ratio), 1)
        else 1
    end as overlap_factor
from sized
inner join compared
    on
        sized.experiment_id = compared.experiment_id
        and sized.metric = compared.metric
        and sized.arm = compared.arm
        and sized.dimension = compared.dimension
-- A gain cannot be claimed for the rest while units that are left out may still be in it.
where compared.extent_ratio is not null and (compared.has_every_exception or sized.role = 'guardrail')
