{%- set keys_by_table = {
    'shrinkage__raw_effects': 'experiment_id, metric, arm, dimension, segment',
    'shrinkage__segments': 'experiment_id, metric, arm, dimension, segment',
    'shrinkage__pools': 'experiment_id, metric, arm, dimension',
    'shrinkage__experiments': 'experiment_id, metric, arm',
    'shrinkage__decisions': 'experiment_id',
    'shrinkage__impact': 'metric, scale',
    'shrinkage__backtest': 'metric, scale, method',
} %}
{#- dbt selects this test with any one of its tables, and the others may never have been built. #}
{%- for table, keys in keys_by_table.items() if ab_shrinkage._is_built(ref(table)) %}
{%- if not loop.first %}
union all
{%- endif %}
select
    '{{ table }}' as table_name,
    {{ keys.split(',') | first }} as first_key,
    count(*) as copies
from {{ ref(table) }}
group by {{ keys }}
having count(*) > 1
{%- else %}
{{ ab_shrinkage._empty_table({'table_name': 'text'}) }}
{%- endfor %}
