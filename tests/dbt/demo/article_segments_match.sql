-- The article prints four decimals of a point. Three of its p-values are off by one in the sixth.
{{ config(enabled=project_name == 'ab_shrinkage') }}

with actual as (
    select * from {{ ref('shrinkage__segments') }}
    where experiment_id in ('A', 'B')
)

select
    expected.scenario,
    expected.segment
from {{ ref('article_expected') }} as expected
full outer join actual on expected.scenario = actual.experiment_id and expected.segment = actual.segment
where
    expected.segment is null
    {% for name, (unit, tolerance) in {
        'raw_effect': (100, 5e-5),
        'raw_se': (100, 5e-5),
        'p_value': (1, 1.5e-6),
        'shrinkage_factor': (1, 5e-5),
        'shrunk_effect': (100, 5e-5),
        'posterior_se': (100, 5e-5),
    }.items() %}
        or actual.{{ name }} is null
        or abs({{ unit }} * actual.{{ name }} - expected.{{ name }}) > {{ tolerance }}
    {% endfor %}
