-- The cells of all `summaries` inputs: one per row, and one more for a row that adds up to the whole test.
{% set plan = ref('stg_shrinkage__plan') %}

with reported as (
    {% for input in inputs(['summaries']) %}
        {{ 'union all' if not loop.first }}
        {{ summary_rows(input, plan) }}
    {% else %}
        {{ no_rows(reported_columns(['units', 'conversions', 'mean', 'variance'])) }}
    {% endfor %}
),

checked as (
    select
        *,
        case when experiment_id is null or metric is null or arm is null then 'null_ids' end as exclusion,
        case
            when
                count(*) over (
                    partition by experiment_id, metric, dimension, segment, case when not is_control then arm end
                ) > 1
                then 'repeated_key'
            when
                units is null or not (units between 0 and 1e15) or units <> floor(units)
                or conversions < 0 or conversions > units
                or not {{ is_finite('mean') }} or variance < 0 or variance >= 1e80
                then 'invalid_value'
        end as problem
    from reported
    -- Spreadsheets leave blank rows behind.
    where coalesce(experiment_id, metric, arm) is not null or units is not null
),

-- The whole test is its own rows, or else the sound dimension with the most units.
dimensions as (
    select
        experiment_id,
        metric,
        dimension,
        row_number() over (
            partition by experiment_id, metric
            order by
                case when dimension = '' then 0 when count(problem) = 0 then 1 else 2 end,
                sum(coalesce(units, 0)) desc,
                {{ sortable('dimension') }}
        ) as preference
    from checked
    where exclusion is null
    group by experiment_id, metric, dimension
),

uses as (
    select true as is_primary
    union all
    select false as is_primary
),

cells as (
    select
        checked.*,
        uses.is_primary,
        case when checked.units between 0 and 1e15 then checked.units end as counted
    from checked
    left join dimensions on {{ same('checked', 'dimensions', ['experiment_id', 'metric', 'dimension']) }}
    cross join uses
    where uses.is_primary or (dimensions.preference = 1 and checked.dimension <> '' and checked.exclusion is null)
)

{% set values = {
    'origin': "''",
    'dimension': "case when is_primary then dimension else '' end",
    'segment': "case when is_primary then segment else '' end",
    'is_rate': 'conversions is not null or units = 0',
    'is_proportion': 'conversions is not null or units = 0',
    'sum_y': 'case when problem is null then coalesce(conversions, mean * units) end',
    'co_yy': 'case when problem is not null then null when units <= 1 then 0'
        ~ ' else coalesce(conversions * (1 - conversions / units), variance * (units - 1)) end',
} %}
{% for name in pool_keys()[:3] + ['input_name', 'scale', 'better', 'exclusion', 'problem', 'is_control', 'is_primary'] %}
    {% do values.update({name: name}) %}
{% endfor %}
{% do values.update({}.fromkeys(['enrolled', 'assigned', 'units', 'observations', 'sum_w', 'sum_v'], 'counted')) %}
{% for name in margin_columns() %}
    {% do values.update({name: 'case when is_primary then ' ~ name ~ ' end'}) %}
{% endfor %}

select {{ typed_columns(cell_columns(), values) }}
from cells
