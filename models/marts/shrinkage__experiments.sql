-- One row per experiment, metric and arm.
with toplines as (
    select * from {{ ref('int_shrinkage__toplines') }}
),

programme as ({{ ab_shrinkage._select_programme() }}),

designs as (
    select * from {{ ref('int_shrinkage__designs') }}
    where dimension = ''
),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

joined as (
    select
        toplines.*,
        designs.role,
        designs.state,
        designs.started_at,
        designs.ended_at,
        programme.shrunk_effect,
        programme.shrunk_low,
        programme.shrunk_high,
        build.has_python,
        {{ ab_shrinkage._shared_build_id(['toplines', 'programme']) }} as shared_build_id,
        -- An absolute metric that was shrunk as a lift goes back to its own unit.
        case when toplines.basis = toplines.scale then 1 else toplines.control_mean end as basis_to_scale,
        -2 * ln(1 - toplines.confidence) as evidence_needed
    from toplines
    cross join build
    left join designs on toplines.experiment_id = designs.experiment_id and toplines.metric = designs.metric and toplines.arm = designs.arm
    left join programme
        on
            toplines.experiment_id = programme.experiment_id
            and toplines.metric = programme.metric
            and toplines.arm = programme.arm
),

-- An asymptotic confidence sequence (Waudby-Smith et al., 2024), tuned to be tightest at 20,000 observations.
progressed as (
    select
        *,
        nullif(observations, 0) / 20000 * (evidence_needed + ln(1 + evidence_needed)) as progress
    from joined
),

widths as (
    select
        *,
        case
            when raw_low is not null then se * sqrt((1 + 1 / progress) * (ln(1 + progress) + evidence_needed))
        end as sequential_width
    from progressed
),

bounds as {{ ab_shrinkage._dialect().computed_once }}(
    select
        *,
        effect - sequential_width as lowest,
        effect + sequential_width as highest
    from widths
)

select
    experiment_id,
    metric,
    arm,
    role,
    state,
    started_at,
    ended_at,
    control_units,
    variant_units,
    control_mean,
    variant_mean,
    raw_effect,
    se as raw_se,
    raw_low,
    raw_high,
    relative_lift,
    z,
    p_value,
    {{ ab_shrinkage._as_shown('lowest') }} as sequential_low,
    {{ ab_shrinkage._as_shown('highest') }} as sequential_high,
    srm_p_value,
    is_trusted,
    {{ ab_shrinkage._as_shown('shrunk_effect', 'basis') }} * basis_to_scale as shrunk_effect,
    {{ ab_shrinkage._as_shown('shrunk_low', 'basis') }} * basis_to_scale as shrunk_low,
    {{ ab_shrinkage._as_shown('shrunk_high', 'basis') }} * basis_to_scale as shrunk_high,
    scale,
    better,
    is_rate,
    case
        when status <> 'ok' then status
        when not is_trusted then 'untrusted'
        when basis_effect is null then 'mean_not_positive'
        when not has_python then 'no_python'
        when shrunk_effect is null then 'too_few_experiments'
        else 'ok'
    end as status,
    confidence,
    shared_build_id as build_id
from bounds
