-- One row per metric and segment that has a history. Empty unless the method learns from other tests.
-- depends_on: {{ ref('int_shrinkage__findings') }}
with posteriors as ({{ ab_shrinkage._select_posteriors() }}),

pools as (
    select * from {{ ref('int_shrinkage__pools') }}
),

-- Each of a segment's rows carries the same tendency.
tendencies as (
    select
        posteriors.metric,
        posteriors.dimension,
        posteriors.segment,
        pools.scale,
        posteriors.build_id,
        count(case when not pools.is_rate then 1 end) = 0 as is_rate,
        max(posteriors.tendency_tests) as tests,
        max(posteriors.tendency_multiplier) as multiplier,
        max(posteriors.tendency_multiplier_se) as multiplier_se,
        max(posteriors.tendency_extra) as extra,
        max(posteriors.tendency_extra_se) as extra_se
    from posteriors
    inner join pools
        on
            posteriors.experiment_id = pools.experiment_id
            and posteriors.metric = pools.metric
            and posteriors.arm = pools.arm
            and posteriors.dimension = pools.dimension
    where posteriors.tendency_tests is not null
    group by posteriors.metric, posteriors.dimension, posteriors.segment, pools.scale, posteriors.build_id
),

shown as (
    select
        *,
        {{ ab_shrinkage._as_shown('extra') }} as extra_effect,
        case when scale = 'relative' then '%' when is_rate then ' points' else '' end as extra_unit
    from tendencies
),

sized as (
    select
        *,
        floor(10 * multiplier + 0.5) / 10 as short_multiplier,
        -- The sentence leaves out an extra effect that could be chance.
        case when abs(extra) > 2 * extra_se then abs(extra_effect) * case when extra_unit = '' then 1 else 100 end end as extra_size
    from shown
),

-- Two significant digits.
stepped as (
    select
        *,
        power(10, floor(ln(extra_size) / ln(10)) - 1) as extra_step
    from sized
),

rounded as (
    select
        *,
        floor(extra_size / extra_step + 0.5) * extra_step as short_extra
    from stepped
)

select
    metric,
    dimension,
    segment,
    {{ ab_shrinkage._whole_number('tests') }} as tests,
    multiplier,
    multiplier_se,
    extra_effect,
    segment || ': '
    || {{ ab_shrinkage._as_label({'sql': 'short_multiplier', 'family': 'float'}) }}
    || case when short_multiplier = floor(short_multiplier) then '.0' else '' end
    || ' times the topline, '
    || coalesce(
        case when extra_effect > 0 then 'plus ' else 'less ' end
        || {{ ab_shrinkage._as_label({'sql': 'short_extra', 'family': 'float'}) }}
        || extra_unit || ', ',
        ''
    )
    || 'from ' || {{ ab_shrinkage._cast_to('text', ab_shrinkage._whole_number('tests')) }}
    || case when tests = 1 then ' test' else ' tests' end
    || case when short_multiplier <> 1 and abs(multiplier - 1) < 2 * multiplier_se then '. It may well be 1.0' else '' end as summary,
    scale,
    build_id
from rounded
