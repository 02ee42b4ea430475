-- The scan's totals, labelled: one row for each total and dimension that it serves.
with totals as (
    select * from {{ ref('stg_shrinkage__totals') }}
    where tally is null
),

repeated_ids as (
    select distinct
        input_name,
        experiment_id,
        dimension
    from {{ ref('stg_shrinkage__totals') }}
    where tally = 'repeated_ids'
),

controls as (
    select * from {{ ref('int_shrinkage__controls') }}
),

ranks as (
    select
        input_name,
        experiment_id,
        dimension,
        first_part as label,
        row_number() over (
            partition by input_name, experiment_id, dimension
            order by {{ ab_shrinkage._largest_first('sum(case when exclusion is null then enrolled else 0 end)', 'first_part') }}
        ) > top_segments as is_beyond_top
    from totals
    where top_segments is not null
    group by input_name, experiment_id, dimension, first_part, top_segments
),

-- One dimension's totals are used a second time, as the whole test.
uses as (
    select false as is_added_up
    union all
    select true as is_added_up
),

trimmed as (
    select
        totals.*,
        case when uses.is_added_up then '' else totals.dimension end as served_dimension,
        totals.has_margins and not uses.is_added_up as shows_margins,
        {{ ab_shrinkage._unless_beyond_top('first_ranks.is_beyond_top', 'totals.first_part') }} as first_label,
        {{ ab_shrinkage._unless_beyond_top('second_ranks.is_beyond_top', 'totals.second_part') }} as second_label,
        {{ ab_shrinkage._unless_beyond_top('third_ranks.is_beyond_top', 'totals.third_part') }} as third_label
    from totals
    cross join uses
    {%- for position in ['first', 'second', 'third'] %}
    left join ranks as {{ position }}_ranks
        on
            totals.input_name = {{ position }}_ranks.input_name
            and totals.experiment_id = {{ position }}_ranks.experiment_id
            and totals.{{ position }}_part_ranked_by = {{ position }}_ranks.dimension
            and totals.{{ position }}_part = {{ position }}_ranks.label
    {%- endfor %}
    -- Units that were left out are counted once, in the whole test.
    where
        (uses.is_added_up and totals.adds_up_to_whole_test)
        or (not uses.is_added_up and (totals.exclusion is null or totals.dimension = ''))
),

labelled as (
    select
        *,
        {{ ab_shrinkage._crossed_label(
            'first_label', 'second_label', 'third_label', 'input_name, experiment_id, served_dimension'
        ) }} as crossed_label,
        case
            when is_ordered and first_label not in ('(missing)', '(other)')
                then dense_rank() over (
                    partition by input_name, experiment_id, served_dimension
                    order by
                        first_label in ('(missing)', '(other)'),
                        {{ ab_shrinkage._dialect().try_double.format('first_label') }},
                        {{ ab_shrinkage._by_code_point('first_label') }}
                )
        end as place_in_order,
        enrolled - units - coalesce(open_units, 0) - coalesce(cut_units, 0) - coalesce(dropped_units, 0) - coalesce(null_units, 0)
            as invalid_units
    from trimmed
)

select
    labelled.input_name,
    labelled.input_name as scanned_input,
    labelled.experiment_id,
    labelled.metric,
    labelled.served_dimension as dimension,
    case when labelled.served_dimension = '' then '' else coalesce(labelled.crossed_label, labelled.first_label) end as segment,
    case when labelled.shows_margins then labelled.first_label end as margin_1,
    case when labelled.shows_margins then labelled.second_label end as margin_2,
    case when labelled.shows_margins then labelled.third_label end as margin_3,
    case
        when labelled.served_dimension <> ''
            then {{ ab_shrinkage._cast_to('double', 'coalesce(labelled.bucket_number, labelled.place_in_order)') }}
    end as segment_position,
    labelled.phase,
    labelled.stratum is not null as has_strata,
    -- Each phase of a ramp is a stratum too.
    nullif(coalesce({{ ab_shrinkage._cast_to('text', 'labelled.phase') }}, '') || '/' || coalesce(labelled.stratum, ''), '/') as stratum,
    labelled.arm,
    controls.arm_key,
    controls.is_control,
    labelled.scale,
    labelled.better,
    labelled.is_rate,
    labelled.is_proportion,
    labelled.sum_covariate is not null as has_covariate,
    labelled.served_dimension = '' as counts_in_findings,
    labelled.exclusion,
    case
        when labelled.repeated_units > 0 then 'repeated_unit'
        when labelled.invalid_units > 0 then 'invalid_value'
        when labelled.null_units > 0 then 'null_values'
        when repeated_ids.dimension is not null then 'repeated_key'
    end as problem,
    labelled.enrolled,
    -- Without clusters, each unit was randomised and is an observation.
    coalesce(labelled.assigned, labelled.enrolled) as assigned,
    labelled.units,
    coalesce(labelled.observations, labelled.units) as observations,
    coalesce(labelled.observations_with_per, labelled.observations, labelled.units) as observations_with_per,
    labelled.nonzero_units,
    labelled.capped_units,
    labelled.open_units,
    labelled.cut_units,
    labelled.dropped_units,
    labelled.null_units,
    labelled.invalid_units,
    labelled.repeated_units,
    labelled.undated_units,
    labelled.joined_events,
    labelled.sum_value,
    -- Without a denominator, each unit counts as 1.
    coalesce(labelled.sum_per, labelled.units) as sum_per,
    coalesce(labelled.sum_covariate, 0) as sum_covariate,
    coalesce(labelled.sum_covariate_per, labelled.units) as sum_covariate_per,
    coalesce(labelled.centre, 0) as centre,
    labelled.value_by_value,
    coalesce(labelled.value_by_per, 0) as value_by_per,
    coalesce(labelled.value_by_covariate, 0) as value_by_covariate,
    coalesce(labelled.value_by_covariate_per, 0) as value_by_covariate_per,
    coalesce(labelled.per_by_per, 0) as per_by_per,
    coalesce(labelled.per_by_covariate, 0) as per_by_covariate,
    coalesce(labelled.per_by_covariate_per, 0) as per_by_covariate_per,
    coalesce(labelled.covariate_by_covariate, 0) as covariate_by_covariate,
    coalesce(labelled.covariate_by_covariate_per, 0) as covariate_by_covariate_per,
    coalesce(labelled.covariate_per_by_covariate_per, 0) as covariate_per_by_covariate_per
from labelled
left join controls
    on
        labelled.input_name = controls.input_name
        and labelled.experiment_id = controls.experiment_id
        and labelled.arm = controls.arm
left join repeated_ids
    on
        labelled.input_name = repeated_ids.input_name
        and labelled.experiment_id = repeated_ids.experiment_id
        and labelled.served_dimension = repeated_ids.dimension
