-- One row per experiment: its choice, and what following that is worth for each unit and in a year.
{%- set points = {'effect': 0, 'low': -1, 'high': 1} %}
with choices as (
    select * from {{ ref('int_shrinkage__choices') }}
),

verdicts as (
    select * from {{ ref('int_shrinkage__verdicts') }}
),

experiments as (
    select * from {{ ref('shrinkage__experiments') }}
),

launches as (
    select * from {{ ref('int_shrinkage__launches') }}
),

shrunk_rests as ({{ ab_shrinkage._select_programme(of_rests=true) }}),

-- Units whose window is open or cut are traffic too. Those that `missing: drop` left out have no value to gain.
traffic as (
    select
        experiment_id,
        metric,
        sum(enrolled - dropped_units) as units
    from {{ ref('int_shrinkage__arms') }}
    where dimension = '' and exclusion is null and not is_copy
    group by experiment_id, metric
),

joined as (
    select
        choices.*,
        verdicts.scale,
        verdicts.better,
        verdicts.is_rate,
        verdicts.control_mean as whole_control_mean,
        experiments.metric is null or experiments.build_id = choices.build_id as is_one_build,
        case when choices.decision = 'ship' then experiments.shrunk_effect else shrunk_rests.shrunk_effect end is not null as is_shrunk,
        {%- for point, side in points.items() %}
        experiments.shrunk_{{ point }},
        -- As a difference, or as a log ratio where there are no means.
        coalesce(
            shrunk_rests.shrunk_{{ point }} * launches.gap_per_effect, choices.gap + {{ side }} * verdicts.verdict_z * choices.gap_se
        ) as gap_{{ point }},
        {%- endfor %}
        verdicts.raw_effect as measured_effect,
        case when choices.state = 'running' then verdicts.sequential_low else verdicts.raw_low end as measured_low,
        case when choices.state = 'running' then verdicts.sequential_high else verdicts.raw_high end as measured_high,
        case when verdicts.days_run > 0 and not choices.has_denominator then traffic.units * 365 / verdicts.days_run end as yearly_units
    from choices
    left join verdicts
        on choices.experiment_id = verdicts.experiment_id and choices.primary_metric = verdicts.metric and choices.arm = verdicts.arm
    left join experiments
        on
            choices.experiment_id = experiments.experiment_id
            and choices.primary_metric = experiments.metric
            and choices.arm = experiments.arm
    left join launches
        on
            choices.experiment_id = launches.experiment_id
            and choices.primary_metric = launches.metric
            and choices.arm = launches.arm
            and choices.except_dimension = launches.except_dimension
    left join shrunk_rests
        on
            choices.experiment_id = shrunk_rests.experiment_id
            and choices.primary_metric = shrunk_rests.metric
            and choices.arm = shrunk_rests.arm
            and choices.except_dimension = shrunk_rests.except_dimension
    left join traffic on choices.experiment_id = traffic.experiment_id and choices.primary_metric = traffic.metric
),

expected as {{ ab_shrinkage._dialect().computed_once }}(
    select
        *,
        {%- for point in points %}
        case
            when decision in ('untrusted', 'not_analysed') then null
            when decision not in ('ship', 'ship_except') then 0
            when decision = 'ship' and is_shrunk then shrunk_{{ point }}
            when decision = 'ship' and measured_{{ point }} is not null then measured_{{ point }}
            when scale = 'absolute' then share * gap_{{ point }}
            when whole_control_mean is null then share * {{ ab_shrinkage._exp_less_one('gap_' ~ point) }}
            when measured_effect is not null then share * gap_{{ point }} / whole_control_mean
        end as expected_{{ point }},
        {%- endfor %}
        yearly_units * case when scale = 'relative' then whole_control_mean else 1 end as yearly_per_effect
    from joined
)

select
    *,
    expected_effect * yearly_per_effect as yearly_gain,
    expected_low * yearly_per_effect as yearly_low,
    expected_high * yearly_per_effect as yearly_high
from expected
