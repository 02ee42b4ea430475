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
        designs.planned_units,
        build.critical_z,
        programme.shrunk_effect,
        programme.shrunk_low,
        programme.shrunk_high,
        build.has_python,
        {{ ab_shrinkage._shared_build_id(['toplines', 'programme']) }} as shared_build_id,
        -- An absolute metric that was shrunk as a lift goes back to its own unit.
        case
            when toplines.basis = 'relative' and toplines.relative_lift is null then null
            when toplines.basis = toplines.scale then 1
            else toplines.control_mean
        end as basis_to_scale,
        toplines.control_units + sum(toplines.variant_units) over (partition by toplines.experiment_id, toplines.metric) as all_units,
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

-- An asymptotic confidence sequence (Waudby-Smith et al., 2024). It is tightest at the planned size, or else at 20,000
-- observations. An input with no counts is taken to be there.
progressed as (
    select
        *,
        coalesce(nullif(all_units, 0) / planned_units, nullif(observations, 0) / 20000, 1)
        * (evidence_needed + ln(1 + evidence_needed)) as progress
    from joined
),

bars as (
    select
        *,
        sqrt((1 + 1 / progress) * (ln(1 + progress) + evidence_needed)) as sequential_z
    from progressed
),

bounds as {{ ab_shrinkage._dialect().computed_once }}(
    select
        *,
        case when raw_low is not null and observations > 0 then effect - se * caution * sequential_z end as lowest,
        case when raw_low is not null and observations > 0 then effect + se * caution * sequential_z end as highest
    from bars
),

-- The interval must exclude zero too, where there is one: a lift's is not quite the test of the difference.
judged as (
    select
        *,
        case
            when state = 'running' then abs(cautious_z) > sequential_z and coalesce(lowest > 0 or highest < 0, true)
            else abs(cautious_z) > critical_z and coalesce(raw_low > 0 or raw_high < 0, true)
        end as is_clear
    from bounds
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
    case
        when not is_trusted then 'untrusted'
        when is_clear and direction * cautious_z > 0 then 'better'
        when is_clear then 'worse'
        else 'unclear'
    end as verdict,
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
        when basis_to_scale is null and control_mean > 0 then 'control_near_zero'
        when basis_to_scale is null or (basis_effect is null and shrunk_effect is null) then 'mean_not_positive'
        when not has_python then 'no_python'
        when shrunk_effect is null then 'too_few_experiments'
        else 'ok'
    end as status,
    confidence,
    shared_build_id as build_id
from judged
