{% for table, keys in {
    'raw_effects': segment_keys(),
    'segments': segment_keys(),
    'pools': pool_keys(),
    'experiments': pool_keys()[:3],
    'impact': ['metric', 'scale'],
    'backtest': ['metric', 'scale', 'method'],
}.items() %}
    {{ 'union all' if not loop.first }}
    select
        '{{ table }}' as table_name,
        metric,
        count(*) as copies
    from {{ ref('shrinkage__' ~ table) }}
    group by {{ keys | join(', ') }}
    having count(*) > 1
{% endfor %}
