-- Shaped like a dbt snapshot. A fifth of the users upgrade, some before their exposure and some after.
{{ config(enabled=project_name == 'ab_shrinkage') }}

{% set upgraded_at = ab_shrinkage._demo_time(ab_shrinkage._demo_random('user_id', 6) ~ ' * 30000 - 10000') %}

select
    user_id,
    'free' as plan,
    {{ ab_shrinkage._demo_time('-100000') }} as dbt_valid_from,
    case when mod(user_id, 5) = 0 then {{ upgraded_at }} end as dbt_valid_to
from {{ ref('demo_users') }}
union all
select
    user_id,
    'paid' as plan,
    {{ upgraded_at }} as dbt_valid_from,
    null as dbt_valid_to
from {{ ref('demo_users') }}
where mod(user_id, 5) = 0
