-- One row per finding. It is built last, so that a failing check skips no table.
{{ config(post_hook='{{ ab_shrinkage.print_findings() }}') }}
{% for table in ['raw_effects', 'experiments', 'impact', 'backtest', 'priors'] %}
    -- depends_on: {{ ref('shrinkage__' ~ table) }}
{% endfor %}

with findings as (
    select * from {{ ref('int_shrinkage__row_findings') }}
    union all
    select * from {{ ref('int_shrinkage__label_findings') }}
    union all
    select * from {{ ref('int_shrinkage__result_findings') }}
)

select
    check_name,
    {{ segment_keys() | join(', ') }},
    affected_rows,
    message,
    {% for check, level in settings().severity.items() %}
        {{ 'case check_name' if loop.first }} when '{{ check }}' then '{{ level }}' {{ 'else severity end as' if loop.last }}
    {% endfor %}
    severity
from findings
