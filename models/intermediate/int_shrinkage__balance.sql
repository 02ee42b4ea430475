-- One row per experiment and dimension: the chi-square for a sample ratio mismatch.
with assignments as (
    select * from {{ ref('int_shrinkage__assignments') }}
),

planned as (
    select * from {{ ref('stg_shrinkage__plan') }}
    where arm is not null
),

whole as (
    select * from assignments
    where dimension = ''
),

-- A planned arm that got no units counts. One that the plan does not know has a finding of its own.
arms as (
    select
        planned.experiment_id,
        planned.share,
        coalesce(sum(whole.assigned), 0) as observed,
        coalesce(sum(whole.enrolled), 0) as enrolled
    from planned
    left join whole on planned.experiment_id = whole.experiment_id and planned.arm_key = lower(whole.arm)
    group by planned.experiment_id, planned.arm_key, planned.share
    union all
    select
        whole.experiment_id,
        null as share,
        whole.assigned as observed,
        whole.enrolled
    from whole
    left join planned on whole.experiment_id = planned.experiment_id
    where planned.experiment_id is null
),

expected_overall as (
    select
        *,
        sum(observed) over (partition by experiment_id) * coalesce(share, 1)
        / sum(coalesce(share, 1)) over (partition by experiment_id) as expected
    from arms
    where observed > 0 or coalesce(share, 1) > 0
),

cells as (
    select * from assignments
    where dimension <> '' and assigned > 0
),

arm_shares as (
    select
        experiment_id,
        dimension,
        lower(arm) as arm_key,
        sum(assigned) / sum(sum(assigned)) over (partition by experiment_id, dimension) as share
    from cells
    group by experiment_id, dimension, lower(arm)
),

dimensions as (
    select
        experiment_id,
        dimension,
        min(share) as least_share
    from arm_shares
    group by experiment_id, dimension
),

-- Segments that expect under 5 in an arm are merged: the chi-square does not hold for them.
merged as (
    select
        cells.*,
        case
            when
                dimensions.least_share
                * sum(cells.assigned) over (partition by cells.experiment_id, cells.dimension, cells.segment) >= 5
                then cells.segment
            else ''
        end as bucket
    from cells
    inner join dimensions on {{ same('cells', 'dimensions', ['experiment_id', 'dimension']) }}
),

observed_by_bucket as (
    select
        merged.experiment_id,
        merged.dimension,
        merged.bucket,
        arm_shares.share,
        sum(case when lower(merged.arm) = arm_shares.arm_key then merged.assigned else 0 end) as observed,
        sum(merged.assigned) * arm_shares.share as expected,
        sum(case when lower(merged.arm) = arm_shares.arm_key then merged.enrolled else 0 end) as enrolled
    from merged
    inner join arm_shares on {{ same('merged', 'arm_shares', ['experiment_id', 'dimension']) }}
    group by merged.experiment_id, merged.dimension, merged.bucket, arm_shares.arm_key, arm_shares.share
)

{# The floor keeps a count that is still tiny after merging from raising an alarm alone. #}
{% set chi_square = 'sum(power(observed - expected, 2) / greatest(expected, 5))' %}

select
    experiment_id,
    {{ typed("''", 'text') }} as dimension,
    {{ chi_square }} as chi_square,
    count(*) - 1 as df,
    count(share) > 0 as has_shares,
    sum(enrolled) as enrolled
from expected_overall
group by experiment_id
having sum(observed) > 0
union all
select
    experiment_id,
    dimension,
    {{ chi_square }} as chi_square,
    {{ typed('(count(distinct bucket) - 1) * (count(*) / count(distinct bucket) - 1)', 'bigint') }} as df,
    false as has_shares,
    sum(enrolled) as enrolled
from observed_by_bucket
group by experiment_id, dimension
