-- One row per finding about segments that cannot be analysed as they are.
with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

pools as (
    select * from {{ ref('int_shrinkage__pools') }}
),

unit_cells as (
    select * from {{ ref('int_shrinkage__unit_cells') }}
    where capped_units is not null and exclusion is null and dimension <> ''
),

sparse as (
    select
        experiment_id,
        metric,
        arm,
        dimension,
        count(case when status in ('no_units', 'one_arm', 'no_mean', 'one_unit', 'few_units', 'no_variation') then 1 end) as unusable,
        -- If the whole test has no result either, larger segments would not help.
        max(case when dimension = '' and count(case when se > 0 then p_value end) = 0 then 1 else 0 end) over (
            partition by experiment_id, metric, arm
        ) = 1 as lacks_topline
    from effects
    group by experiment_id, metric, arm, dimension
),

-- A dimension is named once, with the metric that suffers most.
unusable as (
    select
        sparse.*,
        pools.all_segments,
        row_number() over (
            partition by sparse.experiment_id, sparse.dimension
            order by
                sparse.unusable desc,
                {{ ab_shrinkage._by_code_point('sparse.metric') }} asc,
                {{ ab_shrinkage._by_code_point('sparse.arm') }} asc
        ) as preference
    from sparse
    inner join pools
        on
            sparse.experiment_id = pools.experiment_id
            and sparse.metric = pools.metric
            and sparse.arm = pools.arm
            and sparse.dimension = pools.dimension
    where 2 * sparse.unusable > pools.all_segments and not sparse.lacks_topline and not pools.is_oversized
),

capped as (
    select
        experiment_id,
        metric,
        dimension,
        segment,
        sum(capped_units) as all_capped,
        sum(nonzero_units) as all_nonzero
    from unit_cells
    group by experiment_id, metric, dimension, segment
)

select
    'too_many_segments' as check_name,
    'error' as severity,
    experiment_id,
    metric,
    arm,
    dimension,
    {{ ab_shrinkage._cast_to('text', 'null') }} as segment,
    all_segments as affected_rows,
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}': dimension '{dimension}' has {#all_segments} segments, and the limit is
        " ~ '{:,}'.format(ab_shrinkage._settings().most_segments) ~ ". Keep the largest with `top`, or group its values.
    ") }} as message
from pools
where is_oversized
union all
select
    'mostly_unusable' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    arm,
    dimension,
    null as segment,
    unusable as affected_rows,
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}': {#unusable} of the {#all_segments} segments of dimension '{dimension}' have too
        little data to test '{metric}'. Cut numbers into buckets with `edges`, or keep the largest segments with `top`.
    ") }} as message
from unusable
where preference = 1
union all
select
    'mostly_capped' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    null as arm,
    dimension,
    segment,
    all_capped as affected_rows,
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}': the cap on '{metric}' replaced {#all_capped} of the {#all_nonzero} non-zero values where
        {dimension} is '{segment}', which hides most of any effect there. Raise or remove `cap`, or give that segment an
        input of its own with `where`.
    ") }} as message
from capped
-- One or two large values in a tiny segment are what a cap is for.
where 2 * all_capped > all_nonzero and all_capped >= 3
