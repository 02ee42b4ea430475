-- One row per row of a `summaries` input, and one more for a row that is added up into the whole test.
with summaries as (
    select * from {{ ref('stg_shrinkage__summaries') }}
),

controls as (
    select * from {{ ref('int_shrinkage__controls') }}
),

keyed as (
    select
        summaries.*,
        controls.arm_key,
        controls.is_control
    from summaries
    left join controls
        on
            summaries.input_name = controls.input_name
            and summaries.experiment_id = controls.experiment_id
            and summaries.arm = controls.arm
),

checked as (
    select
        *,
        case when experiment_id is null or metric is null or arm is null then 'null_ids' end as exclusion,
        case when units between 0 and 1e15 then units end as counted_units,
        -- An arm with no units leaves it to the other arm to say.
        conversions is not null or units = 0 as is_rate,
        case
            when count(*) over (partition by experiment_id, metric, dimension, segment, arm_key) > 1 then 'repeated_key'
            when
                units is null or not (units between 0 and 1e15) or units <> floor(units)
                or conversions < 0 or conversions > units
                or not {{ ab_shrinkage._is_finite('mean') }} or variance < 0 or variance >= 1e80
                then 'invalid_value'
        end as problem
    from keyed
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
                {{ ab_shrinkage._by_code_point('dimension') }}
        ) as preference
    from checked
    where exclusion is null
    group by experiment_id, metric, dimension
),

uses as (
    select false as is_added_up
    union all
    select true as is_added_up
),

cells as (
    select
        checked.*,
        uses.is_added_up
    from checked
    left join dimensions
        on
            checked.experiment_id = dimensions.experiment_id
            and checked.metric = dimensions.metric
            and checked.dimension = dimensions.dimension
    cross join uses
    where not uses.is_added_up or (dimensions.preference = 1 and checked.dimension <> '' and checked.exclusion is null)
)

select
    input_name,
    experiment_id,
    metric,
    case when is_added_up then '' else dimension end as dimension,
    case when is_added_up then '' else segment end as segment,
    case when not is_added_up then margin_1 end as margin_1,
    case when not is_added_up then margin_2 end as margin_2,
    case when not is_added_up then margin_3 end as margin_3,
    case when not is_added_up then segment_position end as segment_position,
    arm,
    arm_key,
    is_control,
    scale,
    better,
    is_rate,
    not is_added_up as counts_in_findings,
    exclusion,
    problem,
    counted_units as units,
    case when problem is null then coalesce(conversions, mean * units) end as sum_value,
    case
        when problem is not null then null
        when units <= 1 then 0
        else coalesce(conversions * (1 - conversions / units), variance * (units - 1))
    end as value_by_value
from cells
