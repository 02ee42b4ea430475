-- One row per user: the id that the payment system knows them by, and how long they had been a customer in March.
{{ config(enabled=project_name == 'ab_shrinkage') }}

select
    user_id,
    user_id + 1000000 as customer_id,
    floor(1000 * power({{ ab_shrinkage._demo_random('user_id', 8) }}, 3)) as tenure_days
from {{ ref('demo_users') }}
