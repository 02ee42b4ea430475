{# What a user would write under `shrinkage__inputs`. It is here because a package's vars leak. #}
{% macro _demo_inputs() %}
    {% set orders = {'table': 'demo_orders', 'at': 'ordered_at', 'window_days': 7} %}
    {{ return({
        'article': {'kind': 'summaries', 'table': 'demo_article'},
        'site': {
            'kind': 'exposures',
            'table': 'demo_exposures',
            'experiment': 'experiment_id',
            'unit': 'user_id',
            'arm': 'arm',
            'at': 'exposed_at',
            'as_of': '2026-04-01',
            'identity': {'table': 'demo_customers', 'other': 'customer_id'},
            'dimensions': [
                'platform',
                {'name': 'plan', 'history': 'demo_plan_history'},
                {'name': 'country', 'top': 5},
                {'name': 'tenure', 'table': 'demo_customers', 'column': 'tenure_days', 'edges': [30, 365]},
            ],
            'metrics': {
                'purchase': dict(orders, type='conversion'),
                'revenue': dict(orders, type='mean', column='amount', covariate_days=28, cap=0.999),
                'basket': dict(orders, type='ratio', column='amount'),
                'refund': {
                    'type': 'conversion', 'table': 'demo_refunds', 'unit': 'customer_id', 'at': 'refunded_on', 'better': 'lower',
                },
            },
        },
    }) }}
{% endmacro %}

{# A uniform number in [0, 1) that is the same on every engine, from squaring modulo a prime. #}
{% macro _demo_random(id, stream) -%}
    {%- set once = 'mod((' ~ id ~ ' + 7919) * (' ~ id ~ ' + ' ~ (104729 * stream) ~ ') * 31, 2147483647)' -%}
    cast(mod({{ once }} * {{ once }}, 2147483647) as {{ ab_shrinkage._dialect().types.double }}) / 2147483647
{%- endmacro %}

{% macro _demo_time(minutes) -%}
    cast('2026-03-02 00:00:00' as timestamp) + cast(floor({{ minutes }}) as integer) * interval '1' minute
{%- endmacro %}
