-- One row per exposure, in four tests. Only the new checkout has an effect. seeds/demo_plan.csv is their plan.
{{ config(enabled=project_name == 'ab_shrinkage') }}

with users as (
    select
        *,
        {{ ab_shrinkage._demo_random('user_id', 7) }} as bucket,
        -- Keen buyers come first, so a ramp that is not allowed for looks like harm.
        (1 - appetite) * 14 * 1440 as arrival_minute
    from {{ ref('demo_users') }}
),

exposures as (
    select  -- noqa: LT09
        'new_checkout' as experiment_id, user_id, country, platform, arm, exposed_minute as at_minute
    from users
    union all
    -- A third return on the web a day later, and a few land in the other arm.
    select  -- noqa: LT09
        'new_checkout' as experiment_id, user_id, country, 'Web' as platform,
        case when mod(user_id, 600) <> 0 then arm when arm = 'old' then 'new' else 'old' end as arm,
        exposed_minute + 1440 as at_minute
    from users
    where mod(user_id, 3) = 0
    union all
    -- After the end it is rolled out, and whoever returns is logged in the new arm.
    select  -- noqa: LT09
        'new_checkout' as experiment_id, user_id, country, platform, 'new' as arm, 23 * 1440 as at_minute
    from users
    where mod(user_id, 10) = 0
    union all
    -- Both go from 10% to 50% after a week. The plan says so of the ranking, and not of the search.
    select  -- noqa: LT09
        case when mod(user_id, 4) = 1 then 'ranking' else 'search' end as experiment_id, user_id, country, platform,
        case when bucket < case when arrival_minute < 7 * 1440 then 0.1 else 0.5 end then 'new' else 'old' end as arm,
        arrival_minute as at_minute
    from users
    where mod(user_id, 4) in (1, 2)
    union all
    -- The banner was restarted after a broken week, and is still running. Some users log 'false' before their arm.
    select  -- noqa: LT09
        'banner' as experiment_id, user_id, country, platform,
        case when exposed_minute < 7 * 1440 or bucket < 0.5 then 'new' else 'old' end as arm,
        exposed_minute as at_minute
    from users
    where mod(user_id, 4) = 3
    union all
    select  -- noqa: LT09
        'banner' as experiment_id, user_id, country, platform, 'false' as arm, exposed_minute - 1 as at_minute
    from users
    where mod(user_id, 40) = 3
)

select
    experiment_id,
    user_id,
    arm,
    platform,
    country,
    {{ ab_shrinkage._demo_time('at_minute') }} as exposed_at
from exposures
