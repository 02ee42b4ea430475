-- One row per planned experiment, list and name on it. A list can be on any of the experiment's rows.
with planned as (
    select * from {{ ref('stg_shrinkage__plan') }}
    where experiment_id is not null
),

lists as (
    {%- for list in ['dimensions', 'primary_metric', 'guardrails', 'metrics', 'accept'] %}
    {%- if not loop.first %}
    union all
    {%- endif %}
    select
        experiment_id,
        '{{ list }}' as list_name,
        replace(replace({{ list }}, ';', ','), chr(10), ',') as names
    from planned
    {%- endfor %}
),

names as (
    select
        lists.experiment_id,
        lists.list_name,
        {{ ab_shrinkage._as_label({'sql': 'item', 'family': 'text'}) }} as item
    from lists
    {{ ab_shrinkage._dialect().split_list.format('lists.names') }}
),

keyed as (
    select
        *,
        {{ ab_shrinkage._list_key('item') }} as item_key,
        list_name in ('primary_metric', 'guardrails', 'metrics')
        and count(case when list_name = 'metrics' then 1 end) over (partition by experiment_id) > 0 as chooses_metric
    from names
    where item is not null
)

select
    experiment_id,
    list_name,
    item_key,
    chooses_metric,
    min(item) as item
from keyed
group by experiment_id, list_name, item_key, chooses_metric
