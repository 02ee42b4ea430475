-- One row per experiment: its forecast, the segments that it leaves out, and the decision in words.
{%- set engine = ab_shrinkage._dialect() %}
with forecasts as (
    select * from {{ ref('int_shrinkage__forecasts') }}
),

harms as (
    select * from {{ ref('int_shrinkage__harms') }}
),

-- The harmed segments of the arm that ships. One that is left out for one metric is left out for all.
chosen_harms as (
    select
        harms.*,
        max(case when harms.is_exception and harms.dimension = forecasts.except_dimension then 1 else 0 end) over (
            partition by harms.experiment_id, harms.dimension, harms.segment
        ) = 1 as is_left_out
    from harms
    inner join forecasts on harms.experiment_id = forecasts.experiment_id and harms.arm = forecasts.arm
    where forecasts.decision in ('ship', 'ship_except')
),

left_out as (
    select distinct
        experiment_id,
        segment,
        label
    from chosen_harms
    where is_left_out
),

exceptions as (
    select
        experiment_id,
        count(*) as exception_count,
        {{ engine.join_sorted.format(ab_shrinkage._as_list_item('segment')) }} as except_segments,
        {{ engine.join_sorted.format(ab_shrinkage._as_list_item('label')) }} as except_labels
    from left_out
    group by experiment_id
),

other_harms as (
    select
        *,
        row_number() over (
            partition by experiment_id
            order by z_size desc, {{ ab_shrinkage._by_code_point('label') }} asc, {{ ab_shrinkage._by_code_point('metric') }} asc
        ) as place
    from chosen_harms
    where not is_left_out
),

-- The sentence gives a year's total where there is one, and otherwise the effect on a unit.
figures as {{ engine.computed_once }}(
    select
        forecasts.*,
        exceptions.exception_count,
        exceptions.except_segments,
        exceptions.except_labels,
        other_harms.label as harmed_label,
        other_harms.metric as harmed_metric,
        other_harms.dimension as harmed_dimension,
        case when forecasts.scale = 'relative' or forecasts.is_rate then 100 else 1 end as shown_per_effect,
        case
            when forecasts.yearly_gain is not null then ' a year'
            when forecasts.scale = 'relative' then '%'
            when forecasts.is_rate then ' points'
            when forecasts.has_denominator or forecasts.whole_control_mean is null then ''
            else ' per unit'
        end as shown_unit
    from forecasts
    left join exceptions on forecasts.experiment_id = exceptions.experiment_id
    left join other_harms on forecasts.experiment_id = other_harms.experiment_id and other_harms.place = 1
),

shown as {{ engine.computed_once }}(
    select
        *,
        case when shown_unit = '%' then '%' else '' end as range_unit,
        coalesce(yearly_gain, shown_per_effect * expected_effect) as shown_effect,
        coalesce(yearly_low, shown_per_effect * expected_low) as shown_low,
        coalesce(yearly_high, shown_per_effect * expected_high) as shown_high
    from figures
),

-- Two digits of the range's width are all that the data support.
stepped as {{ engine.computed_once }}(
    select
        *,
        case when shown_high > shown_low then power(10, floor(ln(shown_high - shown_low) / ln(10) + 1e-9) - 1) end as step
    from shown
),

phrases as {{ engine.computed_once }}(
    select
        *,
        {{ ab_shrinkage._as_signed_text('shown_effect', 'step') }} || shown_unit as effect_text,
        {{ ab_shrinkage._as_signed_text('shown_low', 'step') }} || range_unit as low_text,
        {{ ab_shrinkage._as_signed_text('shown_high', 'step') }} || range_unit as high_text,
        case when {{ engine.matches.format('primary_metric', "'^[0-9]+$'") }} then 'metric ' else '' end || primary_metric as metric_name,
        case when arms > 1 then ' arm "' || arm || '"' else '' end as which_arm,
        case when arms > 1 then ' in arm "' || arm || '",' else '' end as in_arm,
        case decision when 'keep_running' then 'Keep it running' when 'not_analysed' then 'Not analysed' else 'No clear effect' end
            as undecided,
        case when state = 'running' then ' yet' else '' end as yet,
        case when decision = 'ship_except' and has_denominator then ' at the same mix of segments' else '' end as at_same_mix
    from stepped
),

sentences as (
    select
        *,
        case
            when cause = 'untrusted'
                then {{ ab_shrinkage._sentence("
                    Do not act on this test: a check found that its results for {untrusted_metrics} may be biased.
                ") }}
            when cause = 'failed_check'
                then {{ ab_shrinkage._sentence("
                    Not analysed: the check {failed_check} failed. Its finding says what to mend.
                ") }}
            when cause = 'no_primary'
                then {{ ab_shrinkage._sentence("
                    Not analysed: it is not known which metric decides. Name one primary_metric in the plan, or list it
                    first in the input's metrics.
                ") }}
            when cause = 'untested_primary'
                then {{ ab_shrinkage._sentence("
                    Not analysed: the primary metric, {primary_metric}, has no result for the whole test that can be tested{yet}.
                ") }}
            when cause = 'worse' and broken_guardrails is null
                then {{ ab_shrinkage._sentence('Do not ship{which_arm}: it makes {metric_name} worse.') }}
            when cause = 'worse' and is_primary_worse
                then {{ ab_shrinkage._sentence("
                    Do not ship{which_arm}: it makes {metric_name} worse, and breaks the guardrail on {broken_guardrails}.
                ") }}
            when cause = 'worse'
                then {{ ab_shrinkage._sentence('Do not ship{which_arm}: it breaks the guardrail on {broken_guardrails}.') }}
            when cause = 'best_of_several'
                then {{ ab_shrinkage._sentence("
                    {undecided}:{which_arm} is ahead on {metric_name}, but the best of several arms often is by chance.
                ") }}
            when cause = 'unclear'
                then {{ ab_shrinkage._sentence('{undecided}:{in_arm} the change in {metric_name} cannot{yet} be told from chance.') }}
            when cause = 'untested_guardrail'
                then {{ ab_shrinkage._sentence("
                    {undecided}:{in_arm} {metric_name} is better, but the guardrail on {untested_guardrails} has no result that can
                    be tested{yet}.
                ") }}
            when cause = 'unproven_guardrail'
                then {{ ab_shrinkage._sentence("
                    Not shown to be safe{yet}:{in_arm} {metric_name} is better, but a loss beyond the margin on {unproven_guardrails}
                    cannot be ruled out.
                ") }}
            when decision = 'ship' then {{ ab_shrinkage._sentence('Ship{which_arm} to everyone.') }}
            when exception_count <= 5 then {{ ab_shrinkage._sentence('Ship{which_arm} to everyone but {except_labels}.') }}
            else {{ ab_shrinkage._sentence("
                Ship{which_arm} to everyone but the {#exception_count} harmed segments of {except_dimension}.
            ") }}
        end as advice,
        case when decision = 'ship_except' and share < 0.5 then 'That leaves out most of the audience.' end as extent,
        case
            when cause in ('worse', 'unclear') and arms > 1 then 'No other arm can ship.'
            when cause = 'unproven_guardrail' and state = 'running' then 'Keep it running.'
            when cause = 'better' and guardrails > 0 and decision = 'ship_except' then 'The guardrails hold for the rest.'
            when cause = 'better' and guardrails > 0 then 'The guardrails hold.'
        end as support,
        case
            when cause <> 'better' or effect_text is null then null
            when is_shrunk
                then {{ ab_shrinkage._sentence("
                    Expect {effect_text} in {metric_name} ({low_text} to {high_text}){at_same_mix}, after the winner's curse.
                ") }}
            else {{ ab_shrinkage._sentence("
                Expect {effect_text} in {metric_name} ({low_text} to {high_text}){at_same_mix}, before the winner's curse.
            ") }}
        end as worth,
        case
            when cause = 'better' and is_shrunk and case when better = 'lower' then expected_high >= 0 else expected_low <= 0 end
                then 'Beside the other tests of this metric, the win may be luck.'
        end as doubt,
        case
            when decision = 'ship_except' and harmed_dimension <> except_dimension
                then {{ ab_shrinkage._sentence('Harm to {harmed_metric} also shows in {harmed_label}, perhaps among the same units.') }}
            when harmed_label is not null
                then {{ ab_shrinkage._sentence('Look first at {harmed_label}, where {harmed_metric} is harmed.') }}
        end as warning,
        case
            when state = 'running' and cause in ('better', 'worse') then 'The test is still running, so this is provisional.'
        end as caveat
    from phrases
)

select
    *,
    advice
    {%- for part in ['extent', 'support', 'worth', 'doubt', 'warning', 'caveat'] %}
    || coalesce(' ' || {{ part }}, '')
    {%- endfor %} as reason
from sentences
