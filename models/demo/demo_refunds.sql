-- One row per refund, from the payment system. It has its own ids, and dates with no time.
{{ config(enabled=project_name == 'ab_shrinkage') }}

select
    customer_id,
    cast({{ ab_shrinkage._demo_time(ab_shrinkage._demo_random('user_id', 40) ~ ' * 28 * 1440') }} as date) as refunded_on
from {{ ref('demo_customers') }}
where {{ ab_shrinkage._demo_random('user_id', 41) }} < 0.05
