-- One row per finding that needs no shrinkage. Every table for BI comes after this, which prints the findings.
{{ config(post_hook='{{ ab_shrinkage._print_findings() }}') }}
with inputs as (
    select * from {{ ref('stg_shrinkage__inputs') }}
),

build as (
    select * from {{ ref('int_shrinkage__build') }}
),

accepted as (
    select * from {{ ref('stg_shrinkage__plan_lists') }}
    where list_name = 'accept'
),

findings as (
    select  -- noqa: LT09
        check_name, severity, experiment_id, metric, arm,
        {{ ab_shrinkage._cast_to('text', 'null') }} as dimension, {{ ab_shrinkage._cast_to('text', 'null') }} as segment,
        affected_rows, message
    from {{ ref('int_shrinkage__faults') }}
    union all
    select * from {{ ref('int_shrinkage__split_findings') }}
    union all
    select * from {{ ref('int_shrinkage__log_findings') }}
    union all
    select * from {{ ref('int_shrinkage__row_findings') }}
    union all
    select * from {{ ref('int_shrinkage__count_findings') }}
    union all
    select * from {{ ref('int_shrinkage__label_findings') }}
    union all
    select * from {{ ref('int_shrinkage__segment_findings') }}
    union all
    select * from {{ ref('int_shrinkage__plan_findings') }}
    union all
    select
        'no_inputs' as check_name,
        'warn' as severity,
        null as experiment_id,
        null as metric,
        null as arm,
        null as dimension,
        null as segment,
        0 as affected_rows,
        {{ ab_shrinkage._sentence("
            No input is declared, so every table is empty. Put shrinkage__inputs directly under `vars:` in
            dbt_project.yml. A package cannot see vars that are nested under your project's name.
        ") }} as message
    from build
    where (select count(*) from inputs) = 0
)

select
    findings.check_name,
    {{ ab_shrinkage._chosen_severity('findings.check_name', 'findings.severity', 'accepted') }} as severity,
    findings.experiment_id,
    findings.metric,
    findings.arm,
    nullif(findings.dimension, '') as dimension,
    nullif(findings.segment, '') as segment,
    {{ ab_shrinkage._whole_number('findings.affected_rows') }} as affected_rows,
    findings.message,
    build.build_id
from findings
cross join build
left join accepted on findings.experiment_id = accepted.experiment_id and findings.check_name = accepted.item_key
