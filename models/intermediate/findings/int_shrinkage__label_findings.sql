-- One row per finding about labels, metrics and dimensions.
with arms as (
    select * from {{ ref('int_shrinkage__arms') }}
    where not is_copy
),

effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

pools as (
    select * from {{ ref('int_shrinkage__pools') }}
),

assignments as (
    select * from {{ ref('int_shrinkage__assignments') }}
    where is_fullest
),

inputs as (
    select * from {{ ref('stg_shrinkage__inputs') }}
),

choosing as (
    select distinct experiment_id from {{ ref('stg_shrinkage__plan_lists') }}
    where chooses_metric
),

spellings as (
    select
        experiment_id,
        dimension,
        min({{ ab_shrinkage._by_code_point('segment') }}) as one,
        max({{ ab_shrinkage._by_code_point('segment') }}) as another
    from effects
    group by experiment_id, dimension, lower(segment)
    having min(segment) <> max(segment)
    {%- for key in ['experiment_id', 'metric', 'arm', 'dimension'] %}
    union all
    select
        min({{ ab_shrinkage._by_code_point('pools.experiment_id') }}) as experiment_id,
        '' as dimension,
        min({{ ab_shrinkage._by_code_point('pools.' ~ key) }}) as one,
        max({{ ab_shrinkage._by_code_point('pools.' ~ key) }}) as another
    from pools
    group by {{ 'pools.experiment_id, ' if key != 'experiment_id' }}lower(pools.{{ key }})
    having min(pools.{{ key }}) <> max(pools.{{ key }})
    {%- endfor %}
),

-- Where the labels are not of segments or arms, the two labels are what is counted.
spelling_units as (
    select
        spellings.*,
        coalesce(sum(assignments.enrolled), 2) as enrolled
    from spellings
    left join assignments
        on
            spellings.experiment_id = assignments.experiment_id
            and spellings.dimension = assignments.dimension
            and lower(spellings.one) = lower(coalesce(nullif(assignments.segment, ''), assignments.arm))
    group by spellings.experiment_id, spellings.dimension, spellings.one, spellings.another
),

missing as (
    select
        experiment_id,
        dimension,
        sum(case when segment = '(missing)' then enrolled else 0 end) as without_value,
        sum(enrolled) as enrolled
    from assignments
    group by experiment_id, dimension
),

dimension_sizes as (
    select
        experiment_id,
        metric,
        dimension,
        coalesce(nullif(dimension, ''), 'the whole test') as place,
        sum(enrolled) as enrolled,
        max(sum(enrolled)) over (partition by experiment_id, metric) as most
    from arms
    where exclusion is null
    group by experiment_id, metric, dimension
    having count(problem) = 0
),

found_metrics as (
    select distinct
        input_name,
        metric
    from effects
),

-- The plan may have taken a metric's rows out of these.
narrowed_inputs as (
    select distinct effects.input_name
    from effects
    inner join choosing on effects.experiment_id = choosing.experiment_id
),

unknown_metrics as (
    select
        inputs.input_name,
        inputs.metric
    from inputs
    left join found_metrics
        on inputs.input_name = found_metrics.input_name and lower(inputs.metric) = lower(found_metrics.metric)
    left join narrowed_inputs on inputs.input_name = narrowed_inputs.input_name
    where not inputs.is_measured_here and found_metrics.metric is null and narrowed_inputs.input_name is null
)

select
    'label_case' as check_name,
    'warn' as severity,
    experiment_id,
    null as metric,
    null as arm,
    dimension,
    null as segment,
    enrolled as affected_rows,
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}': the labels '{one}' and '{another}' differ only in case, and were kept
        apart. If they are one, spell them alike.
    ") }} as message
from spelling_units
union all
select
    'mostly_missing' as check_name,
    'warn' as severity,
    experiment_id,
    null as metric,
    null as arm,
    dimension,
    null as segment,
    without_value as affected_rows,
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}': dimension '{dimension}' is missing for {#without_value} of {#enrolled}
        units. Check its column or its history.
    ") }} as message
from missing
where without_value > enrolled / 2
union all
select
    'dimension_totals' as check_name,
    'warn' as severity,
    experiment_id,
    metric,
    null as arm,
    dimension,
    null as segment,
    most - enrolled as affected_rows,
    {{ ab_shrinkage._sentence("
        Experiment '{experiment_id}', metric '{metric}': '{place}' adds up to {#enrolled} units, and another
        dimension to {#most}. Look for segments that were left out or counted twice.
    ") }} as message
from dimension_sizes
where enrolled < most
union all
select
    'unknown_metric' as check_name,
    'warn' as severity,
    null as experiment_id,
    metric,
    null as arm,
    null as dimension,
    null as segment,
    0 as affected_rows,
    {{ ab_shrinkage._sentence("
        Input '{input_name}' has settings for metric '{metric}', but no row for it. Check the spelling.
    ") }} as message
from unknown_metrics
