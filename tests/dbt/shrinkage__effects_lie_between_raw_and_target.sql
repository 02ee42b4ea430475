-- Not implied by portfolio, which averages over targets, nor for a thin lift, which is corrected before it is shrunk.
{% set rounding = '1e-9 * (abs(raw_effect) + abs(target_effect) + model_se)' %}

select * from {{ ref('shrinkage__segments') }}
where
    shrunk_effect is not null
    and method <> 'portfolio'
    and (scale = 'absolute' or abs(model_se - raw_se) < 1e-14 * raw_se)
    and not coalesce(
        shrunk_effect between least(raw_effect, target_effect) - {{ rounding }}
        and greatest(raw_effect, target_effect) + {{ rounding }},
        false
    )
