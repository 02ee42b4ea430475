# Every model sets `materialized` in its YAML: macros/project/parser.sql relies on dbt reading its config again here.
models:
  - name: stg_shrinkage__inputs
    # state:modified sees no var, but it does compare a persisted description. Every other model comes after this one.
    description: >
      One row per input, and one more for each metric and each crossed dimension that it names.
      Fingerprint of the vars: {{ local_md5([
      var('shrinkage__inputs', none), var('shrinkage__plan', none), var('shrinkage__method', none),
      var('shrinkage__confidence', none), var('shrinkage__backtest', none), var('shrinkage__severity', none),
      var('shrinkage__python', none), var('shrinkage__toward', none)] | string) }}
    config:
      materialized: table
      persist_docs: {relation: true}
    columns:
      - {name: listed_at, description: "Rises in the order in which the inputs and their metrics are listed."}
      - {name: first_part, description: "The name of the first dimension or column that is crossed. Likewise the second and third."}

  - name: stg_shrinkage__plan
    description: One row per row of the table that shrinkage__plan names, parsed and checked. Times are in UTC.
    config: {materialized: table}
    columns:
      - {name: lower_arm, description: "What an arm's label must equal, in lower case, to be this arm."}
      - {name: share, description: "Null unless every row of the experiment has a usable one."}
      - {name: reach, description: "A fraction. Null if it is blank or, where has_unread_reach, unreadable."}
      - {name: is_copy, description: "Another row has the same experiment, arm and start."}
      - {name: has_borrowed_start, description: "started_at was blank, and is the experiment's."}
      - {name: problem, description: "What is wrong with the row, as the end of a sentence."}

  - name: stg_shrinkage__phases
    description: One row per planned experiment, phase and arm. Without a ramp there is one phase.
    config: {materialized: table}
    columns:
      - {name: share, description: "The arm's fraction of the phase, 0 if it has not started or has ended. Equal unless has_shares."}
      - {name: is_ramped, description: "The shares differ between the experiment's phases."}
      - {name: is_interrupted, description: "The test stops comparing arms, and later starts again."}
      - {name: has_uneven_ends, description: "An arm ends before the test does."}
      - {name: started_at, description: "Of the whole experiment, like ended_at."}
      - {name: measured_until, description: "When events stop: the plan's measured_until, or else the end."}

  - name: stg_shrinkage__plan_lists
    description: One row per planned experiment, list and name on it. The lists are dimensions, primary_metric, guardrails, metrics and accept.
    config: {materialized: table}
    columns:
      - {name: item_key, description: "The name in lower case, with no spaces."}
      - {name: chooses_metric, description: "The experiment lists `metrics`, so it has only those that such a row names."}

  - name: stg_shrinkage__totals
    description: >
      The scan of the `units` and `exposures` inputs, with what they declare beside their numbers. One row per
      input, experiment, metric, dimension, value, arm, phase, stratum and reason for being left out. Values that differ only
      in spaces can have a row each, since rows merge exactly. Every metric is sum_value / sum_per, and its covariate
      is sum_covariate / sum_covariate_per. A total that does not apply to a metric is null.
      The rows that have a `tally` are not totals, but counts for the checks.
    config: {materialized: table}
    columns:
      - {name: dimension, description: "'' for the whole test, which is here only for an input with clusters or no dimensions."}
      - {name: first_part, description: "The dimension's value as text. A crossed one also has second_part, and perhaps third_part."}
      - {name: exclusion, description: "Why these units are left out of every metric, or null."}
      - {name: is_named_control, description: "The input's `control` names this arm. The plan can overrule that."}
      - {name: is_proportion, description: "A rate with no covariate or cluster, which gets the z-test and not the t-test."}
      - {name: adds_up_to_whole_test, description: "The whole test is still to be added up, from this dimension's rows."}
      - {name: has_margins, description: "The dimension is crossed, and its cells are shrunk toward their margins."}
      - {name: top_segments, description: "How many segments to keep. Null for all, or if the scan has applied it."}
      - {name: first_part_ranked_by, description: "The dimension whose `top` applies to the first part. Likewise the second and third."}
      - {name: phase, description: "The phase of the plan in which the units entered. Null without exposures or a plan."}
      - {name: bucket_number, description: "With `edges`: the place of first_part among the buckets."}
      - name: tally
        description: >
          What `tallied` counts. entries: units or clusters, by arm and day of entry. crossings: those of them later seen
          in another arm, by first arm and day of crossing. placeholders: units with ignored rows in an unplanned arm.
          outside_dates: exposures. events: those with an id on the days of the test. repeated_ids: units with several rows
          in a dimension's table. twins: ids that differ only in leading zeros or spaces. rounded_ids: units with an id
          such as 1.23457E+11.
          A row of the tally span has only the first and the last exposure.
      - {name: tallied_name, description: "What a finding should name: the user's table, or one of the twins."}
      - {name: filtered_events, description: "Events on the days of the test that pass the metric's `where`. Of those, events_without_id have no id."}
      - {name: events_with_rounded_id, description: "Of filtered_events, those with an id such as 1.23457E+11."}
      - {name: has_end, description: "The metric has a window, or the plan has an end."}
      - {name: enrolled, description: "Units, before the metric leaves any out."}
      - {name: assigned, description: "With clusters: how many were randomised. Each counts in one segment of a dimension."}
      - {name: units, description: "Units that the metric measured."}
      - {name: observations, description: "With clusters: how many have a measured unit here."}
      - {name: observations_with_per, description: "For a ratio: how many units, or clusters, have a denominator other than zero."}
      - {name: capped_units, description: "With a cap: how many of the nonzero_units it lowered."}
      - {name: open_units, description: "Units whose window has not closed."}
      - {name: cut_units, description: "Units whose window crosses the plan's end."}
      - {name: dropped_units, description: "Units with a null value, under `missing: drop`. Without `missing` they are null_units."}
      - {name: repeated_units, description: "Units that have more than one row."}
      - {name: undated_units, description: "Units that have events with no time."}
      - {name: joined_events, description: "These units' events on the days of the test, before any `where`."}
      - {name: centre, description: "With clusters: the co-moments of value are those of value - centre * per, which keeps their digits."}
      - name: value_by_value
        description: >
          Each column named a_by_b is a co-moment: the sum over observations of (a - its mean) * (b - its mean).

  - name: stg_shrinkage__summaries
    description: One row per row of a `summaries` input, with tidy labels. The whole test is the dimension ''.
    config: {materialized: table}

  - name: stg_shrinkage__effects
    description: One row per row of an `effects` input, checked. The whole test is the dimension ''.
    config: {materialized: table}
    columns:
      - {name: effect, description: "raw_effect on the scale that is analysed: a log ratio where the scale is relative."}
      - {name: problem, description: "invalid_value if a number is impossible. The numbers are then null."}

unit_tests:
  - name: shrinkage__a_plan_is_read_as_people_type_it
    model: stg_shrinkage__plan
    config: &demo_with_its_plan
      enabled: "{{ (project_name == 'ab_shrinkage' and target.type == 'duckdb' and var('shrinkage__plan', 'demo_plan') == 'demo_plan') | as_bool }}"
    overrides:
      macros:
        ab_shrinkage._read_plan: >
          select *, null::text as is_shipped, null::text as dimensions, null::text as primary_metric, null::text as guardrails,
            null::text as planned_units, null::text as reach,
            null::text as metrics, null::text as accept, null::timestamp as started_at, null::text as started_at_text,
            null::timestamp as ended_at, null::text as ended_at_text, null::timestamp as measured_until, null::text as measured_until_text
          from (values
            ('typed', 'Old', 'X', '90%'), ('typed', 'new', 'no', '10 %'), (null, null, null, null),
            ('unsure', 'old', 'maybe', null), ('partly', 'old', null, '1'), ('partly', 'new', null, null)
          ) as plan (experiment_id, arm, is_control, share)
    given:
      - {input: ref('stg_shrinkage__inputs'), rows: []}
      - {input: ref('demo_plan'), rows: []}
    expect:
      format: csv
      rows: |
        experiment_id,lower_arm,is_control,share,problem
        typed,old,true,90,
        typed,new,false,10,
        unsure,old,,,"has the flag ""maybe"". Write true or false"
        partly,old,,,
        partly,new,,,"has no share, though other arms do. Give it one"

  - name: shrinkage__an_arm_keeps_its_share_until_it_is_replaced_and_a_rollout_ends_the_test
    model: stg_shrinkage__phases
    config: *demo_with_its_plan
    given:
      - input: ref('stg_shrinkage__plan')
        format: csv
        rows: |
          experiment_id,arm,lower_arm,is_copy,share,started_at,ended_at
          test,old,old,false,3,2026-03-02,
          test,new,new,false,1,2026-03-02,2026-03-09
          test,new,new,false,3,2026-03-09,
          test,old,old,false,0,2026-03-16,
    expect:
      format: csv
      rows: |
        phase,arm,share,is_ramped,ended_at
        1,old,0.75,true,2026-03-16
        1,new,0.25,true,2026-03-16
        2,old,0.5,true,2026-03-16
        2,new,0.5,true,2026-03-16
        3,old,0,true,2026-03-16
        3,new,1,true,2026-03-16

  - name: shrinkage__impossible_effects_lose_their_numbers
    model: stg_shrinkage__effects
    config: *demo_with_its_plan
    overrides:
      macros:
        ab_shrinkage._read_reported: >
          select *, 'reported' as input_name, 'test' as experiment_id, 'variant' as arm, 'platform' as dimension,
            null::text as margin_1, null::text as margin_2, null::text as margin_3, null::double as segment_position
          from (values
            ('LIFT', 'flat', 0e0, 1e0), ('lift', 'below_nothing', -2e0, 1e0),
            ('other', 'sound', -2e0, 1e0), ('other', 'negative_se', 1e0, -1e0)
          ) as effects (metric, segment, effect, standard_error)
        ab_shrinkage._list_reported_metrics: >
          select 'reported' as input_name, 'Lift' as metric, 'relative' as scale, 'lower' as better
    given:
      - {input: ref('stg_shrinkage__inputs'), rows: []}
      - {input: ref('stg_shrinkage__plan_lists'), rows: []}
    expect:
      format: csv
      rows: |
        segment,scale,better,effect,problem
        flat,relative,lower,0,
        below_nothing,relative,lower,,invalid_value
        sound,absolute,higher,-2,
        negative_se,absolute,higher,,invalid_value
