-- Each figure is right to half of its last printed digit. A missing row or a null counts as no match.
{{ config(enabled=project_name == 'ab_shrinkage') }}

{% for table, scenario, figure, expected, tolerance in [
    ('pools', 'A', '100 * pooled_effect', 0.8723, 5e-5),
    ('pools', 'A', '100 * pooled_se', 0.1463, 5e-5),
    ('pools', 'A', 'q', 4.8926, 5e-5),
    ('pools', 'A', 'q_df', 7, 0),
    ('pools', 'A', 'tau', 0, 0),
    ('pools', 'B', 'q', 37.2859, 5e-5),
    ('pools', 'B', '100 * tau', 0.8906, 5e-5),
    ('experiments', 'A', '100 * raw_effect', 0.88125, 5e-6),
    ('experiments', 'A', '100 * relative_lift', 17.6, 0.05),
    ('experiments', 'A', '1e9 * p_value', 1.8, 0.05),
    ('experiments', 'A', '100 * raw_low', 0.5943, 5e-5),
    ('experiments', 'A', '100 * raw_high', 1.1682, 5e-5),
] %}
    {{ 'union all' if not loop.first }}
    select '{{ scenario }}: {{ figure }}' as figure
    from {{ ref('shrinkage__' ~ table) }}
    where experiment_id = '{{ scenario }}' and abs({{ figure }} - {{ expected }}) <= {{ tolerance }}
    having count(*) <> 1
{% endfor %}
