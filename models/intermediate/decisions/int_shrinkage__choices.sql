-- One row per experiment: its decision, the arm and audience that this is about, and the cause. docs/decisions.md has the rules.
{%- set join_sorted = ab_shrinkage._dialect().join_sorted %}
with audiences as (
    select * from {{ ref('int_shrinkage__audiences') }}
),

stakes as (
    select * from {{ ref('int_shrinkage__stakes') }}
),

experiments as (
    select distinct
        experiment_id,
        case when is_finished then 'finished' else 'running' end as state,
        build_id
    from {{ ref('int_shrinkage__pools') }}
),

exceptions as (
    select * from {{ ref('int_shrinkage__exceptions') }}
),

findings as (
    select * from {{ ref('int_shrinkage__findings') }}
),

-- A dimension past the limit says nothing against the rest of the test.
failures as (
    select
        findings.experiment_id,
        min({{ ab_shrinkage._by_code_point('findings.check_name') }}) as failed_check
    from findings
    left join stakes on findings.experiment_id = stakes.experiment_id and findings.metric = stakes.metric
    where
        findings.severity = 'error'
        and findings.check_name <> 'too_many_segments'
        and (findings.metric is null or stakes.metric is not null)
    group by findings.experiment_id
),

options as (
    select
        experiment_id,
        arm,
        except_dimension,
        max(case when role = 'primary' then gain end) as gain,
        count(case when role = 'primary' and is_tested then 1 end) > 0 as is_tested,
        count(case when role = 'primary' and is_better then 1 end) > 0 as is_better,
        count(case when role = 'primary' and is_better_alone then 1 end) > 0 as is_better_alone,
        count(case when role = 'primary' and is_worse then 1 end) > 0 as is_worse,
        count(case when role = 'guardrail' then 1 end) as guardrails,
        {{ join_sorted.format('case when not is_trusted then metric end') }} as untrusted_metrics,
        {{ join_sorted.format("case when role = 'guardrail' and is_worse then metric end") }} as broken_guardrails,
        {{ join_sorted.format("case when role = 'guardrail' and not (is_tested or is_unmoved) then metric end") }} as untested_guardrails,
        {{ join_sorted.format("case when role = 'guardrail' and not is_within_margin then metric end") }} as unproven_guardrails
    from audiences
    group by experiment_id, arm, except_dimension
),

-- The first cause that applies.
explained as (
    select
        experiments.experiment_id,
        experiments.state,
        experiments.build_id,
        stakes.metric as primary_metric,
        stakes.has_denominator,
        options.arm,
        coalesce(options.except_dimension, '') as except_dimension,
        options.gain,
        options.is_better,
        options.is_worse,
        options.guardrails,
        options.untrusted_metrics,
        options.broken_guardrails,
        options.untested_guardrails,
        options.unproven_guardrails,
        failures.failed_check,
        case
            when options.untrusted_metrics is not null then 'untrusted'
            when failures.failed_check is not null then 'failed_check'
            when stakes.metric is null then 'no_primary'
            when not coalesce(options.is_tested, false) then 'untested_primary'
            when options.is_worse or options.broken_guardrails is not null then 'worse'
            when not options.is_better and options.is_better_alone and options.gain > 0 then 'best_of_several'
            when not options.is_better then 'unclear'
            when options.untested_guardrails is not null then 'untested_guardrail'
            when options.unproven_guardrails is not null then 'unproven_guardrail'
            else 'better'
        end as cause
    from experiments
    left join stakes on experiments.experiment_id = stakes.experiment_id and stakes.role = 'primary'
    left join options on experiments.experiment_id = options.experiment_id
    left join failures on experiments.experiment_id = failures.experiment_id
),

-- An arm leaves out the dimension with the clearest harm, if the rest of its audience would ship.
by_arm as (
    select
        explained.*,
        case
            when explained.cause = 'untrusted' then 'untrusted'
            when explained.cause in ('failed_check', 'no_primary', 'untested_primary') then 'not_analysed'
            when explained.cause = 'better' and explained.except_dimension <> '' then 'ship_except'
            when explained.cause = 'better' then 'ship'
            when explained.cause = 'worse' then 'do_not_ship'
            when explained.state = 'running' then 'keep_running'
            when explained.cause = 'untested_guardrail' then 'not_analysed'
            else 'no_clear_effect'
        end as decision,
        row_number() over (
            partition by explained.experiment_id, explained.arm
            order by exceptions.evidence desc nulls last, {{ ab_shrinkage._by_code_point('explained.except_dimension') }} asc
        ) as audience_place
    from explained
    left join exceptions
        on
            explained.experiment_id = exceptions.experiment_id
            and explained.arm = exceptions.arm
            and explained.except_dimension = exceptions.dimension
    where explained.except_dimension = '' or (explained.cause = 'better' and exceptions.dimension is not null)
),

-- One arm that can ship is enough. Otherwise the row is about the one that came nearest, or that may yet.
ranked as (
    select
        *,
        count(*) over (partition by experiment_id) as arms,
        row_number() over (
            partition by experiment_id
            order by
                case
                    when cause = 'better' then 1
                    when cause in ('unproven_guardrail', 'untested_guardrail') then 2
                    when cause = 'worse' and is_better and state = 'finished' then 3
                    when cause in ('best_of_several', 'unclear') then 4
                    when cause = 'worse' then 5
                    when cause = 'untrusted' then 6
                    else 7
                end asc,
                gain desc nulls last,
                {{ ab_shrinkage._by_code_point('arm') }} asc
        ) as arm_place
    from by_arm
    where audience_place = 1
)

select
    ranked.experiment_id,
    ranked.state,
    ranked.primary_metric,
    ranked.has_denominator,
    ranked.arm,
    ranked.arms,
    ranked.except_dimension,
    ranked.decision,
    ranked.cause,
    ranked.is_worse as is_primary_worse,
    ranked.guardrails,
    ranked.untrusted_metrics,
    ranked.broken_guardrails,
    ranked.untested_guardrails,
    ranked.unproven_guardrails,
    ranked.failed_check,
    audiences.share,
    audiences.control_mean,
    audiences.gap,
    audiences.gap_se,
    ranked.build_id
from ranked
left join audiences
    on
        ranked.experiment_id = audiences.experiment_id
        and ranked.arm = audiences.arm
        and ranked.except_dimension = audiences.except_dimension
        and ranked.primary_metric = audiences.metric
where ranked.arm_place = 1
