-- One row per segment and variant arm, from every kind of input, with its test.
-- `effect` and `se` are on the scale that is analysed: a log ratio where the scale is relative.
{% set keys = segment_keys() | join(', ') %}
{% set labels = ['input_name', 'scale', 'better'] + margin_columns() %}
{% set of_arms = [
    'control_units', 'variant_units', 'control_count', 'variant_count', 'control_mean', 'variant_mean',
    'control_variance', 'variant_variance', 'welch_df',
] %}
{% set numbers = ['raw_effect', 'effect', 'se', 'relative_lift', 'log_ratio', 'log_ratio_se', 'statistic'] %}

with {{ compare_arms(ref('int_shrinkage__pairs')) }},

all_effects as (
    select
        {{ keys }},
        {{ (labels + of_arms) | join(', ') }},
        is_rate,
        is_proportion,
        case
            when scale = 'absolute' then difference
            when control_mean > 0 and variant_mean >= 0 then relative_lift
        end as raw_effect,
        case when scale = 'absolute' then difference else log_ratio end as effect,
        case when scale = 'absolute' then difference_se else log_ratio_se end as se,
        relative_lift,
        log_ratio,
        log_ratio_se,
        statistic,
        case
            when problem is not null then problem
            when control_count + variant_count = 0 then 'no_units'
            when control_count = 0 or variant_count = 0 then 'one_arm'
            when difference is null then 'no_mean'
            when scale = 'relative' and log_ratio is null then 'mean_not_positive'
            when difference_se is null and least(control_count, variant_count) = 1 then 'one_unit'
        end as problem
    from compared
    union all
    select
        {{ keys }},
        {{ labels | join(', ') }},
        {% for name in of_arms %}
            null as {{ name }},
        {% endfor %}
        false as is_rate,
        false as is_proportion,
        raw_effect,
        effect,
        se,
        case when scale = 'relative' then raw_effect end as relative_lift,
        case when scale = 'relative' then effect end as log_ratio,
        case when scale = 'relative' then se end as log_ratio_se,
        effect / nullif(se, 0) as statistic,
        coalesce(problem, case when effect is null then 'no_effect' end) as problem
    from {{ ref('stg_shrinkage__effects') }}
    where exclusion is null
),

-- A key that is given twice keeps one row, with no numbers.
effects as (
    select
        {{ keys }},
        {% for name in labels %}
            min({{ name }}) as {{ name }},
        {% endfor %}
        {% for name in of_arms + numbers %}
            case when count(*) = 1 then min({{ name }}) end as {{ name }},
        {% endfor %}
        {{ any_row('is_rate') }} as is_rate,
        {{ any_row('is_proportion') }} as is_proportion,
        count(*) as copies,
        case when count(*) > 1 then 'repeated_key' else min(problem) end as problem
    from all_effects
    group by {{ keys }}
),

{{ test_effects('effects', settings().confidence) }}

select
    {{ keys }},
    {{ (labels + of_arms[2:8] + numbers[:6]) | join(', ') }},
    {{ whole_number('control_units') }} as control_units,
    {{ whole_number('variant_units') }} as variant_units,
    is_rate,
    is_proportion,
    copies,
    se as raw_se,
    half_width,
    raw_low,
    raw_high,
    z,
    p_value,
    case
        when problem is not null then problem
        when se is null then 'no_variance'
        when se = 0 then 'no_variation'
        when p_value is null then 'few_units'
        else 'ok'
    end as status
from tested
