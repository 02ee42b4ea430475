-- One row per finding. It is built last, so that a failing check skips no table.
-- depends_on: {{ ref('shrinkage__raw_effects') }}
-- depends_on: {{ ref('shrinkage__pools') }}
-- depends_on: {{ ref('shrinkage__experiments') }}
-- depends_on: {{ ref('shrinkage__decisions') }}
-- depends_on: {{ ref('shrinkage__impact') }}
-- depends_on: {{ ref('shrinkage__backtest') }}
-- depends_on: {{ ref('shrinkage__priors') }}
-- depends_on: {{ ref('shrinkage__tendencies') }}
{{ config(post_hook="{{ ab_shrinkage._print_findings(only_checks=['worse_segment', 'lagging_segment']) }}") }}
with findings as (
    select * from {{ ref('int_shrinkage__findings') }}
),

segments as (
    select * from {{ ref('shrinkage__segments') }}
),

accepted as (
    select * from {{ ref('stg_shrinkage__plan_lists') }}
    where list_name = 'accept'
),

called_out as (
    select  -- noqa: LT09
        experiment_id, metric, arm, dimension, segment, control_units, variant_units, build_id,
        'worse_segment' as check_name,
        {{ ab_shrinkage._sentence("
            Experiment '{experiment_id}': arm '{arm}' makes '{metric}' worse where {dimension} is '{segment}', by more
            than chance gives among all of this test's segments. Look into it before shipping.
        ") | indent(4) }} as message
    from segments
    where is_harmed
    union all
    select  -- noqa: LT09
        experiment_id, metric, arm, dimension, segment, control_units, variant_units, build_id,
        'lagging_segment' as check_name,
        {{ ab_shrinkage._sentence("
            Experiment '{experiment_id}': where {dimension} is '{segment}', arm '{arm}' does much less for '{metric}' than
            the other segments predict. Check that the change works there.
        ") | indent(4) }} as message
    from segments
    where
        is_outlier and is_trusted
        and case when better = 'lower' then -1 else 1 end * coalesce(raw_effect - target_effect, variant_mean - control_mean) < 0
),

graded as (
    select
        called_out.*,
        {{ ab_shrinkage._chosen_severity('called_out.check_name', "'info'", 'accepted') }} as severity
    from called_out
    left join accepted on called_out.experiment_id = accepted.experiment_id and called_out.check_name = accepted.item_key
)

select
    check_name,
    severity,
    experiment_id,
    metric,
    arm,
    dimension,
    segment,
    affected_rows,
    message,
    build_id
from findings
union all
select
    check_name,
    severity,
    experiment_id,
    metric,
    arm,
    dimension,
    segment,
    coalesce(control_units + variant_units, 1) as affected_rows,
    message,
    build_id
from graded
