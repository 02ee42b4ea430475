-- One row per finding about rows that are impossible, or an experiment that has no control.
with arms as (
    select * from {{ ref('int_shrinkage__arms') }}
    where exclusion is null
),

reported_effects as (
    select * from {{ ref('stg_shrinkage__effects') }}
    where exclusion is null
),

effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

impossible_rows as (
    select  -- noqa: LT09
        input_name, experiment_id, metric, arm, dimension, segment,
        problem,
        greatest(enrolled, 1) as affected
    from arms
    where counts_in_findings and has_impossible_counts
    union all
    select  -- noqa: LT09
        input_name, experiment_id, metric, arm, dimension, segment,
        problem,
        1 as affected
    from reported_effects
    where problem is not null
    union all
    select  -- noqa: LT09
        input_name, experiment_id, metric, arm, dimension, segment,
        status as problem,
        copies as affected
    from effects
    where copies > 1
),

placed as (
    select
        *,
        case when dimension = '' then 'the whole test' else dimension || ' = ' || segment end as place
    from impossible_rows
),

uncontrolled as (
    select
        experiment_id,
        metric,
        min(input_name) as input_name,
        min(arm) as example,
        sum(enrolled) as enrolled
    from arms
    where dimension = ''
    group by experiment_id, metric
    having count(case when is_control then 1 end) = 0
)

select
    'repeated_key' as check_name,
    'error' as severity,
    experiment_id,
    metric,
    arm,
    dimension,
    segment,
    affected as affected_rows,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}', metric '{metric}', arm '{arm}', {place}: the key is
        given more than once. Keep one row for each. Rows for segments need a dimension, and labels that differ
        only in spaces are the same.
    ") }} as message
from placed
where problem = 'repeated_key'
union all
select
    'invalid_value' as check_name,
    'error' as severity,
    experiment_id,
    metric,
    arm,
    dimension,
    segment,
    affected as affected_rows,
    {{ ab_shrinkage._sentence("
        Input '{input_name}', experiment '{experiment_id}', metric '{metric}', arm '{arm}', {place}: a number is
        impossible. Units are whole and 0 or more, conversions lie between 0 and units, a variance or standard
        error is not negative, a lift is not below -1, and all are finite. Mend the row.
    ") }} as message
from placed
where problem = 'invalid_value'
union all
select
    'no_control' as check_name,
    'error' as severity,
    experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._sentence("
        Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': no arm is the control. One arm
        is '{example}'. Name the control with `control` on the input, or is_control in the plan.
    ") }} as message
from uncontrolled
