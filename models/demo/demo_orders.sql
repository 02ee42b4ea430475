-- One row per order: in the week after exposure, and in the four weeks before.
{{ config(enabled=project_name == 'ab_shrinkage') }}

{% for chance, minutes in [('chance', '10080'), ('appetite', '-40320')] %}
    {{ 'union all' if not loop.first }}
    select
        user_id,
        {{ ab_shrinkage._demo_time(
            'exposed_minute + ' ~ minutes ~ ' * ' ~ ab_shrinkage._demo_random('user_id', 10 + loop.index)
        ) }} as ordered_at,
        floor(10 + 60 * appetite + 50 * {{ ab_shrinkage._demo_random('user_id', 20 + loop.index) }}) as amount
    from {{ ref('demo_users') }}
    where {{ ab_shrinkage._demo_random('user_id', 30 + loop.index) }} < {{ chance }}
{% endfor %}
