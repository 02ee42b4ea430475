-- One row per generated user. The truth: the new checkout adds 2 points of conversion, but costs 3 on Android.
{{ config(enabled=project_name == 'ab_shrinkage') }}

with digits as (
    {% for digit in range(10) %}
        {{ 'union all' if not loop.first }} select cast({{ digit }} as bigint) as digit
    {% endfor %}
),

ids as (
    select ones.digit + 10 * tens.digit + 100 * hundreds.digit + 1000 * thousands.digit + 10000 * top_digit.digit as id
    from digits as ones
    cross join digits as tens
    cross join digits as hundreds
    cross join digits as thousands
    cross join digits as top_digit
    where top_digit.digit < 6
),

users as (
    select
        id as user_id,
        case when {{ ab_shrinkage._demo_random('id', 1) }} < 0.5 then 'old' else 'new' end as arm,
        case
            when {{ ab_shrinkage._demo_random('id', 2) }} < 0.45 then 'Web'
            when {{ ab_shrinkage._demo_random('id', 2) }} < 0.75 then 'iOS'
            when {{ ab_shrinkage._demo_random('id', 2) }} < 0.97 then 'Android'
            else 'TV'
        end as platform,
        substr(
            'USDEGBFRBRINJPNZ', 1 + 2 * cast(floor(8 * power({{ ab_shrinkage._demo_random('id', 3) }}, 3)) as integer), 2
        ) as country,
        floor({{ ab_shrinkage._demo_random('id', 4) }} * 14 * 1440) as exposed_minute,
        {{ ab_shrinkage._demo_random('id', 5) }} as appetite
    from ids
)

select
    *,
    0.2 * appetite + case when arm = 'old' then 0 when platform = 'Android' then -0.03 else 0.02 end + 0.03 as chance
from users
