-- One row per metric: what the shipped arms add up to, each weighted by its reach.
with launches as (
    select * from {{ ref('int_shrinkage__launches') }}
    where except_dimension = ''
),

programme as ({{ ab_shrinkage._select_programme() }}),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

arms as {{ ab_shrinkage._dialect().computed_once }}(
    select
        launches.*,
        programme.shrunk_effect,
        programme.posterior_se,
        programme.shared_error,
        {{ ab_shrinkage._shared_build_id(['launches', 'programme']) }} as shared_build_id,
        launches.weight_in_total * {{ ab_shrinkage._as_shown('launches.basis_effect', 'launches.basis') }} as raw_part,
        launches.weight_in_total * {{ ab_shrinkage._as_shown('programme.shrunk_effect', 'launches.basis') }} as shrunk_part
    from launches
    cross join build
    left join programme
        on launches.experiment_id = programme.experiment_id and launches.metric = programme.metric and launches.arm = programme.arm
),

-- Lifts compound, so they are added as logs. `slope` is how far an error in a test's effect moves its term.
terms as (
    select
        *,
        case when basis = 'relative' then {{ ab_shrinkage._log_of_one_plus('raw_part') }} else raw_part end as raw_term,
        case when basis = 'relative' then {{ ab_shrinkage._log_of_one_plus('shrunk_part') }} else shrunk_part end as shrunk_term,
        case when basis = 'relative' then (weight_in_total + shrunk_part) / nullif(1 + shrunk_part, 0) else weight_in_total end as slope
    from arms
),

totals as (
    select
        metric,
        basis,
        count(case when launch = 'counted' then 1 end) as shipped,
        count(case when launch = 'counted' and planned_reach is null then 1 end) as assumed_reach,
        count(case when launch = 'running' then 1 end) as running,
        count(case when launch = 'untrusted' then 1 end) as left_out,
        count(case when launch = 'unmeasured' then 1 end) as unmeasured,
        count(case when is_assumed then 1 end) > 0 as is_assumed,
        count(shrunk_effect) > 0 as has_prior,
        coalesce(sum(raw_term), 0) as raw_sum,
        sum(shrunk_term) as shrunk_sum,
        -- Errors in the prior are shared by all tests, so they add up before they are squared.
        sqrt(sum(power(slope * posterior_se, 2)) + power(sum(slope * shared_error), 2)) as shrunk_se,
        count(shared_build_id) = count(*) as is_one_build
    from terms
    group by metric, basis
),

bounds as (
    select
        totals.*,
        build.has_python,
        build.confidence,
        build.build_id,
        totals.shrunk_sum - build.critical_z * totals.shrunk_se as lowest,
        totals.shrunk_sum + build.critical_z * totals.shrunk_se as highest
    from totals
    cross join build
)

select
    metric,
    shipped,
    is_assumed,
    assumed_reach,
    running,
    left_out,
    unmeasured,
    {{ ab_shrinkage._as_shown('raw_sum', 'basis') }} as raw_total,
    {{ ab_shrinkage._as_shown('shrunk_sum', 'basis') }} as shrunk_total,
    {{ ab_shrinkage._as_shown('lowest', 'basis') }} as shrunk_low,
    {{ ab_shrinkage._as_shown('highest', 'basis') }} as shrunk_high,
    basis as scale,
    case when not has_python then 'no_python' when has_prior then 'ok' else 'too_few_experiments' end as status,
    confidence,
    case when is_one_build then build_id end as build_id
from bounds
