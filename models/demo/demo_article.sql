-- The article's counts in the shape of a `summaries` input: one row per scenario, segment and arm.
{{ config(enabled=project_name == 'ab_shrinkage') }}

{% for arm in ['control', 'variant'] %}
    {{ 'union all' if not loop.first }}
    select
        scenario as experiment_id,
        'conversion' as metric,
        'segment' as dimension,
        segment,
        '{{ arm }}' as arm,
        {{ arm }}_units as units,
        {{ arm }}_conversions as conversions
    from {{ ref('article_scenarios') }}
{% endfor %}
