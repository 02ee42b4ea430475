-- One row per experiment, metric and arm.
with verdicts as (
    select * from {{ ref('int_shrinkage__verdicts') }}
),

programme as ({{ ab_shrinkage._select_programme() }}),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

joined as (
    select
        verdicts.*,
        programme.shrunk_effect,
        programme.shrunk_low,
        programme.shrunk_high,
        build.has_python,
        {{ ab_shrinkage._shared_build_id(['verdicts', 'programme']) }} as shared_build_id,
        -- An absolute metric that was shrunk as a lift goes back to its own unit.
        case
            when verdicts.basis = 'relative' and verdicts.relative_lift is null then null
            when verdicts.basis = verdicts.scale then 1
            else verdicts.control_mean
        end as basis_to_scale,
        -- A large lift from an uncertain control could otherwise take a rate past 100%.
        case when verdicts.is_rate and verdicts.basis = 'relative' and verdicts.control_mean > 0 then -ln(verdicts.control_mean) end
            as highest_possible
    from verdicts
    cross join build
    left join programme
        on
            verdicts.experiment_id = programme.experiment_id
            and verdicts.metric = programme.metric
            and verdicts.arm = programme.arm
),

bounded as (
    select
        *,
        case when shrunk_effect > highest_possible then highest_possible else shrunk_effect end as possible_effect,
        case when shrunk_low > highest_possible then highest_possible else shrunk_low end as possible_low,
        case when shrunk_high > highest_possible then highest_possible else shrunk_high end as possible_high
    from joined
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
    sequential_low,
    sequential_high,
    verdict,
    srm_p_value,
    is_trusted,
    {{ ab_shrinkage._as_shown('possible_effect', 'basis') }} * basis_to_scale as shrunk_effect,
    {{ ab_shrinkage._as_shown('possible_low', 'basis') }} * basis_to_scale as shrunk_low,
    {{ ab_shrinkage._as_shown('possible_high', 'basis') }} * basis_to_scale as shrunk_high,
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
from bounded
