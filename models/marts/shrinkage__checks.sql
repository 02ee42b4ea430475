-- One row per finding. It is built last, so that a failing check skips no table.
-- depends_on: {{ ref('shrinkage__raw_effects') }}
-- depends_on: {{ ref('shrinkage__pools') }}
-- depends_on: {{ ref('shrinkage__experiments') }}
-- depends_on: {{ ref('shrinkage__impact') }}
-- depends_on: {{ ref('shrinkage__backtest') }}
-- depends_on: {{ ref('shrinkage__priors') }}
-- depends_on: {{ ref('shrinkage__tendencies') }}
{{ config(post_hook="{{ ab_shrinkage._print_findings(only_check='worse_segment') }}") }}
with findings as (
    select * from {{ ref('int_shrinkage__findings') }}
),

segments as (
    select * from {{ ref('shrinkage__segments') }}
),

accepted as (
    select * from {{ ref('stg_shrinkage__plan_lists') }}
    where list_name = 'accept' and item_key = 'worse_segment'
),

worse_segments as (
    select
        *,
        'worse_segment' as check_name
    from segments
    where verdict = 'worse'
),

graded as (
    select
        worse_segments.*,
        {{ ab_shrinkage._chosen_severity('worse_segments.check_name', "'info'", 'accepted') }} as severity
    from worse_segments
    left join accepted on worse_segments.experiment_id = accepted.experiment_id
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
    {{ ab_shrinkage._finding_message("
        Experiment '{experiment_id}': arm '{arm}' makes '{metric}' worse where {dimension} is '{segment}', even after
        shrinkage. Look into it before shipping.
    ") }} as message,
    build_id
from graded
