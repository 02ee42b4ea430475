-- One row per finding about labels, dimensions and the plan.
{% set by_dimension = ['experiment_id', 'dimension'] %}
{% set declared_metrics = [] %}
{% for input in inputs(['summaries', 'effects']) %}
    {% for metric in input.metrics %}
        {% do declared_metrics.append({'input_name': text(input.name), 'metric': text(metric.name)}) %}
    {% endfor %}
{% endfor %}

with effects as (
    select * from {{ ref('int_shrinkage__effects') }}
),

assignments as (
    select * from {{ ref('int_shrinkage__assignments') }}
),

planned as (
    select * from {{ ref('stg_shrinkage__plan') }}
),

pools as (
    select distinct input_name, {{ pool_keys() | join(', ') }} from effects
),

spellings as (
    select
        effects.experiment_id,
        effects.dimension,
        min({{ sortable('effects.segment') }}) as one,
        max({{ sortable('effects.segment') }}) as another
    from effects
    group by effects.experiment_id, effects.dimension, lower(effects.segment)
    having min(effects.segment) <> max(effects.segment)
    {% for name in pool_keys() %}
        union all
        select
            min({{ sortable('experiment_id') }}) as experiment_id,
            '' as dimension,
            min({{ sortable(name) }}) as one,
            max({{ sortable(name) }}) as another
        from pools
        group by {{ 'experiment_id, ' if not loop.first }}lower({{ name }})
        having min({{ name }}) <> max({{ name }})
    {% endfor %}
),

spelling_units as (
    select
        spellings.*,
        coalesce(sum(assignments.enrolled), 2) as enrolled
    from spellings
    left join assignments
        on
            {{ same('spellings', 'assignments', by_dimension) }}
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

totals as (
    select
        experiment_id,
        metric,
        dimension,
        sum(enrolled) as enrolled,
        max(sum(enrolled)) over (partition by experiment_id, metric) as most
    from {{ ref('int_shrinkage__arms') }}
    where exclusion is null
    group by experiment_id, metric, dimension
    having count(problem) = 0
),

planned_experiments as (
    select distinct experiment_id from planned
),

unplanned_arms as (
    select assignments.*
    from assignments
    inner join planned_experiments on assignments.experiment_id = planned_experiments.experiment_id
    left join planned on assignments.experiment_id = planned.experiment_id and lower(assignments.arm) = planned.arm_key
    where assignments.dimension = '' and planned.arm is null
),

unplanned_experiments as (
    select
        experiments.experiment_id,
        coalesce(sum(assignments.enrolled), 1) as enrolled
    from (select distinct experiment_id from pools) as experiments
    left join planned_experiments on experiments.experiment_id = planned_experiments.experiment_id
    left join assignments on experiments.experiment_id = assignments.experiment_id and assignments.dimension = ''
    where planned_experiments.experiment_id is null and {{ 'true' if settings().plan else 'false' }}
    group by experiments.experiment_id
)

select {{ finding("'label_case'", "'warn'", by_dimension, 'enrolled', sentence("Experiment '{experiment_id}': the labels
    '{one}' and '{another}' differ only in case, and were kept apart. If they are one, spell them alike.")) }}
from spelling_units
union all
select {{ finding("'mostly_missing'", "'warn'", by_dimension, 'without_value', sentence("Experiment '{experiment_id}':
    dimension '{dimension}' is missing for {#without_value} of {#enrolled} units. Check its column or its history.")) }}
from missing
where without_value > enrolled / 2
union all
select {{ finding("'dimension_totals'", "'warn'", by_dimension + ['metric'], 'most - enrolled', sentence("Experiment
    '{experiment_id}', metric '{metric}': '{coalesce(nullif(dimension, ''), 'the whole test')}' adds up to {#enrolled} units,
    and another dimension to {#most}. Look for segments that were left out or counted twice.")) }}
from totals
where enrolled < most
union all
select {{ finding("'unplanned_arm'", "'warn'", ['experiment_id', 'arm'], 'enrolled', sentence("Experiment '{experiment_id}':
    the plan does not know arm '{arm}', so its share was not checked. Add it to the plan, or filter it with `where`.")) }}
from unplanned_arms
union all
select {{ finding("'unplanned_experiment'", "'info'", ['experiment_id'], 'enrolled', sentence("Experiment '{experiment_id}'
    is not in the plan. Add it. If it is there, a seed may have read its id as a number: set column_types.")) }}
from unplanned_experiments
union all
select {{ finding("'invalid_plan'", "'error'", ['experiment_id', 'arm'], 1, sentence("In the plan, arm '{arm}' of
    experiment '{experiment_id}' {problem}.")) }}
from planned
where problem is not null
{% if declared_metrics %}
    union all
    select {{ finding("'unknown_metric'", "'warn'", ['metric'], 0, sentence("Input '{input_name}' has settings for metric
        '{metric}', but no row for it. Check the spelling.")) }}
    from (
        select declared.*
        from ({{ literal_rows(declared_metrics) }}) as declared
        left join pools on declared.input_name = pools.input_name and lower(declared.metric) = lower(pools.metric)
        where pools.metric is null
    ) as unmatched
{% endif %}
