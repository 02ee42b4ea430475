-- One row per metric: what the shipped arms add up to.
with toplines as (
    select * from {{ ref('int_shrinkage__toplines') }}
),

programme as ({{ ab_shrinkage._select_programme() }}),

planned as (
    select
        experiment_id,
        lower_arm,
        max(case when is_shipped then 1 when not is_shipped then 0 end) = 1 as is_shipped
    from {{ ref('stg_shrinkage__plan') }}
    group by experiment_id, lower_arm
),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

whole_plan as (
    select count(is_shipped) > 0 as says_what_shipped from planned
),

-- Unless the plan says what shipped, a significant winner is taken to have.
arms as (
    select
        toplines.*,
        programme.shrunk_effect,
        programme.posterior_se,
        programme.error_from_mean,
        programme.error_from_factor,
        {{ ab_shrinkage._shared_build_id(['toplines', 'programme']) }} as shared_build_id,
        toplines.is_trusted and toplines.basis_effect is not null and coalesce(toplines.basis_se > 0, false) as is_usable,
        case
            when whole_plan.says_what_shipped then coalesce(planned.is_shipped, false)
            else coalesce(toplines.direction * toplines.cautious_z > build.critical_z, false)
        end as is_candidate
    from toplines
    cross join whole_plan
    cross join build
    left join planned on toplines.experiment_id = planned.experiment_id and lower(toplines.arm) = planned.lower_arm
    left join programme
        on
            toplines.experiment_id = programme.experiment_id
            and toplines.metric = programme.metric
            and toplines.arm = programme.arm
),

-- An experiment ships one arm.
chosen as (
    select
        *,
        is_candidate and row_number() over (
            partition by experiment_id, metric, is_candidate
            order by direction * raw_effect desc nulls last, {{ ab_shrinkage._by_code_point('arm') }}
        ) = 1 as is_shipped
    from arms
),

totals as (
    select
        metric,
        basis,
        count(case when is_shipped and is_usable then 1 end) as shipped,
        count(case when is_shipped and not is_trusted then 1 end) as left_out,
        count(case when is_shipped and is_trusted and not is_usable then 1 end) as unmeasured,
        count(shrunk_effect) > 0 as has_prior,
        sum(case when is_shipped and is_usable then basis_effect else 0 end) as raw_sum,
        sum(case when is_shipped and is_usable then shrunk_effect else 0 end) as shrunk_sum,
        -- Errors in the prior are shared by all tests, so they add up before they are squared.
        sqrt(
            sum(case when is_shipped and is_usable then power(posterior_se, 2) else 0 end)
            + power(sum(case when is_shipped and is_usable then error_from_mean else 0 end), 2)
            + power(sum(case when is_shipped and is_usable then error_from_factor else 0 end), 2)
        ) as shrunk_se,
        count(shared_build_id) = count(*) as is_one_build
    from chosen
    group by metric, basis
),

bounds as (
    select
        totals.*,
        build.has_python,
        build.confidence,
        build.build_id,
        case when totals.has_prior then totals.shrunk_sum end as expected,
        case when totals.has_prior then totals.shrunk_sum - build.critical_z * totals.shrunk_se end as lowest,
        case when totals.has_prior then totals.shrunk_sum + build.critical_z * totals.shrunk_se end as highest
    from totals
    cross join build
)

select
    metric,
    shipped,
    left_out,
    unmeasured,
    {{ ab_shrinkage._as_shown('raw_sum', 'basis') }} as raw_total,
    {{ ab_shrinkage._as_shown('expected', 'basis') }} as shrunk_total,
    {{ ab_shrinkage._as_shown('lowest', 'basis') }} as shrunk_low,
    {{ ab_shrinkage._as_shown('highest', 'basis') }} as shrunk_high,
    basis as scale,
    case when not has_python then 'no_python' when has_prior then 'ok' else 'too_few_experiments' end as status,
    confidence,
    case when is_one_build then build_id end as build_id
from bounds
