-- One row per experiment, metric and arm: the topline, its sequential interval, and whether it is better or worse.
with toplines as (
    select * from {{ ref('int_shrinkage__toplines') }}
),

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
        designs.days_run,
        build.critical_z,
        toplines.control_units + sum(toplines.variant_units) over (partition by toplines.experiment_id, toplines.metric) as all_units,
        greatest(count(case when toplines.is_trusted then toplines.z end) over (partition by toplines.experiment_id, toplines.metric), 1)
            as tested_arms,
        -2 * ln(1 - toplines.confidence) as evidence_needed
    from toplines
    cross join build
    inner join designs on toplines.experiment_id = designs.experiment_id and toplines.metric = designs.metric and toplines.arm = designs.arm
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
        sqrt((1 + 1 / progress) * (ln(1 + progress) + evidence_needed)) as sequential_z,
        sqrt((1 + 1 / progress) * (ln(1 + progress) + evidence_needed + 2 * ln(tested_arms))) as sequential_z_among_arms
    from progressed
),

bounds as {{ ab_shrinkage._dialect().computed_once }}(
    select
        *,
        case when raw_low is not null and observations > 0 then effect - se * caution * sequential_z end as lowest,
        case when raw_low is not null and observations > 0 then effect + se * caution * sequential_z end as highest,
        case when state = 'running' then sequential_z else critical_z end as verdict_z
    from bars
),

-- The interval must exclude zero too, where there is one: a lift's is not quite the test of the difference.
judged as (
    select
        *,
        abs(cautious_z) > verdict_z
        and coalesce(case when state = 'running' then lowest > 0 or highest < 0 else raw_low > 0 or raw_high < 0 end, true) as is_clear
    from bounds
)

select
    *,
    {{ ab_shrinkage._as_shown('lowest') }} as sequential_low,
    {{ ab_shrinkage._as_shown('highest') }} as sequential_high,
    case
        when not is_trusted then 'untrusted'
        when is_clear and direction * cautious_z > 0 then 'better'
        when is_clear then 'worse'
        else 'unclear'
    end as verdict
from judged
