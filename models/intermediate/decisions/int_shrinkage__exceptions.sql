-- One row per experiment, arm and dimension whose harmed segments a decision may leave out.
with harms as (
    select * from {{ ref('int_shrinkage__harms') }}
    where is_exception
),

pools as (
    select * from {{ ref('shrinkage__pools') }}
),

verdicts as (
    select * from {{ ref('int_shrinkage__verdicts') }}
),

segments as (
    select
        harms.experiment_id,
        harms.arm,
        harms.dimension,
        harms.segment,
        -- Each segment that is named has a price, so that a short list wins a near tie.
        sum(harms.z_size * harms.z_size - 4) as evidence,
        -- Without Python there is no Q. But if the primary metric is harmed here and better in the rest, it does differ.
        count(case when pools.difference = 'real' or (pools.status = 'no_python' and harms.role = 'primary') then 1 end) > 0
            as really_differs,
        count(case when verdicts.verdict = 'worse' then 1 end) > 0 as is_worse_overall
    from harms
    inner join pools
        on
            harms.experiment_id = pools.experiment_id
            and harms.metric = pools.metric
            and harms.arm = pools.arm
            and harms.dimension = pools.dimension
    left join verdicts on harms.experiment_id = verdicts.experiment_id and harms.metric = verdicts.metric and harms.arm = verdicts.arm
    group by harms.experiment_id, harms.arm, harms.dimension, harms.segment
)

select
    experiment_id,
    arm,
    dimension,
    sum(evidence) as evidence
from segments
group by experiment_id, arm, dimension
-- A metric that is worse throughout is not mended by leaving out the segments that are large enough to show it.
having count(case when really_differs then 1 end) > 0 and count(case when is_worse_overall and not really_differs then 1 end) = 0
