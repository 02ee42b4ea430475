-- One row per finding about rows that are impossible, or that were left out.
{% set by_metric = ['experiment_id', 'metric'] %}

with arms as (
    select * from {{ ref('int_shrinkage__arms') }}
),

effects as (
    select * from {{ ref('stg_shrinkage__effects') }}
),

-- Each row of each input, once.
counted as (
    select
        input_name,
        experiment_id,
        metric,
        exclusion,
        sum(enrolled) as enrolled,
        {% for name in ['open', 'dropped', 'null', 'invalid', 'repeated', 'undated'] %}
            sum({{ name }}_units) as {{ name }}_units,
        {% endfor %}
        sum(sum(enrolled)) over (partition by input_name, experiment_id, metric) as of_experiment,
        sum(sum(enrolled)) over (partition by input_name, metric) as of_input
    from arms
    where is_primary
    group by input_name, experiment_id, metric, exclusion
),

-- Every metric counts the same units again.
by_experiment as (
    select
        input_name,
        experiment_id,
        exclusion,
        max(enrolled) as enrolled,
        max(repeated_units) as repeated_units,
        max(case when experiment_id is null then of_input else of_experiment end) as total
    from counted
    group by input_name, experiment_id, exclusion
    union all
    select
        input_name,
        experiment_id,
        exclusion,
        count(*) as enrolled,
        0 as repeated_units,
        sum(count(*)) over (partition by input_name) as total
    from effects
    group by input_name, experiment_id, exclusion
),

impossible_rows as (
    select
        input_name,
        {{ segment_keys() | join(', ') }},
        problem,
        greatest(enrolled, 1) as affected
    from arms
    where
        is_primary and exclusion is null
        and (problem = 'repeated_key' or (problem = 'invalid_value' and invalid_units = 0))
    union all
    select
        input_name,
        {{ segment_keys() | join(', ') }},
        problem,
        1 as affected
    from effects
    where problem is not null and exclusion is null
    union all
    select
        input_name,
        {{ segment_keys() | join(', ') }},
        status as problem,
        copies as affected
    from {{ ref('int_shrinkage__effects') }}
    where copies > 1
),

uncontrolled as (
    select
        experiment_id,
        metric,
        min(input_name) as input_name,
        min(arm) as example,
        sum(enrolled) as enrolled
    from arms
    where exclusion is null and dimension = ''
    group by experiment_id, metric
    having not {{ any_row('is_control') }}
)

{% set row = "Input '{input_name}', experiment '{experiment_id}', metric '{metric}', arm '{arm}',
    {case when dimension = '' then 'the whole test' else dimension || ' = ' || segment end}: " %}
{% set metric = "Metric '{metric}' of input '{input_name}', experiment '{experiment_id}': " %}
{% set units = "Input '{input_name}', experiment '{experiment_id}': " %}
{% set warn_above_1_percent = "case when enrolled > 0.01 * total then 'warn' else 'info' end" %}

{% for check, severity, message in [
    ['null_ids', warn_above_1_percent, "{#enrolled} of {#total} have no unit, cluster, experiment, metric, arm or
        exposure time, and were left out. Mend the logging, or filter them with `where`."],
    ['several_arms', warn_above_1_percent, "{#enrolled} of {#total} units were seen in several arms, or their
        cluster was, and were left out. Check that assignment is sticky."],
    ['not_yet_exposed', "'info'", "{#enrolled} of {#total} units were first exposed after as_of, and were left out.
        Move as_of to include them."],
] %}
    select {{ finding(text(check), severity, ['experiment_id'], 'enrolled', sentence(units ~ message)) }}
    from by_experiment
    where exclusion = '{{ check }}'
    union all
{% endfor %}

{% for check, severity, count, message in [
    ['null_values', 'error', 'null_units', "are null. Set `missing: zero` if null means none, or `missing: drop` if it
        means not measured."],
    ['invalid_value', 'error', 'invalid_units', "have an impossible value. A conversion is 0, 1, true or false, and
        other values are finite. Mend them, or use `type: mean` for a count."],
    ['dropped_nulls', 'info', 'dropped_units', "are null, and were left out as `missing: drop` asks. Check that the
        arm has no bearing on who is measured."],
    ['open_windows', 'info', 'open_units', "have a window that is still open, and were left out. Build again when it
        has closed."],
    ['undated_events', 'warn', 'undated_units', "have events with no time, which were not counted. Fill in the times,
        or filter those events with `where`."],
] %}
    select {{ finding(text(check), text(severity), by_metric, count, sentence(
        metric ~ '{#' ~ count ~ '} of {#enrolled} units ' ~ message
    )) }}
    from counted
    where exclusion is null and {{ count }} > 0
    union all
{% endfor %}

{% for check, message in [
    ['repeated_key', "the key is given more than once. Keep one row for each. Rows for segments need a dimension, and
        labels that differ only in spaces are the same."],
    ['invalid_value', "a number is impossible. Units are whole and 0 or more, conversions lie between 0 and units, a
        variance or standard error is not negative, a lift is not below -1, and all are finite. Mend the row."],
] %}
    select {{ finding(text(check), "'error'", segment_keys(), 'affected', sentence(row ~ message)) }}
    from impossible_rows
    where problem = '{{ check }}'
    union all
{% endfor %}

select {{ finding("'repeated_unit'", "'error'", ['experiment_id'], 'repeated_units', sentence(units ~ "{#repeated_units}
    units have more than one row. Keep one row for each, or use `kind: exposures` for a log.")) }}
from by_experiment
where exclusion is null and repeated_units > 0
union all
select {{ finding("'no_control'", "'error'", by_metric, 'enrolled', sentence(metric ~ "no arm is the control. One arm is
    '{example}'. Name the control with `control` on the input, or is_control in the plan.")) }}
from uncontrolled
