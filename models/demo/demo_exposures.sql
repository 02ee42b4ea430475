-- One row per exposure. A third of the users return on the web a day later, and a few land in the other arm.
{{ config(enabled=project_name == 'ab_shrinkage') }}

select
    user_id,
    arm,
    platform,
    country,
    {{ ab_shrinkage._demo_time('exposed_minute') }} as exposed_at
from {{ ref('demo_users') }}
union all
select
    user_id,
    case when mod(user_id, 600) <> 0 then arm when arm = 'old' then 'new' else 'old' end as arm,
    'Web' as platform,
    country,
    {{ ab_shrinkage._demo_time('exposed_minute + 1440') }} as exposed_at
from {{ ref('demo_users') }}
where mod(user_id, 3) = 0
