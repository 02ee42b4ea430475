models:
  - name: int_shrinkage__assignments
    description: >
      One row per experiment, metric, dimension, segment, stratum and arm, with how many were randomised to it.
      A metric is left out if it was scanned with the fullest one.
    config: {materialized: table}
    columns:
      - {name: is_fullest, description: "No metric of the experiment has more units in this dimension."}
      - {name: assigned, description: "What was randomised: clusters if there are any, otherwise units."}
      - {name: enrolled, description: "Units, before any metric leaves some out."}

  - name: int_shrinkage__arm_splits
    description: The rows of int_shrinkage__splits for the whole test.
    config: {materialized: ephemeral}

  - name: int_shrinkage__segment_splits
    description: The rows of int_shrinkage__splits for each dimension.
    config: {materialized: ephemeral}

  - name: int_shrinkage__splits
    description: One row per experiment, metric, dimension, bucket and arm, with the count that it has and the one it should have.
    config: {materialized: table}
    columns:
      - {name: bucket, description: "A segment, or '' for all the small ones together. For the whole test, a phase."}

  - name: int_shrinkage__balance
    description: One row per experiment, metric and dimension, with the chi-square test of its split.
    config: {materialized: table}
    columns:
      - {name: is_mismatch, description: "The p-value is under 0.001."}
      - {name: shares_from, description: "Where the intended split is from: plan, equal, fullest (the metric with the most units) or dimension."}

  - name: int_shrinkage__schedules
    description: One row per experiment, with its dates and state.
    config: {materialized: ephemeral}
    columns:
      - {name: days_run, description: "So far, by the plan's dates or else by the exposures. Null if neither gives a start."}

  - name: int_shrinkage__designs
    description: One row per experiment, metric, arm and dimension, with what is known about how it was run.
    config: {materialized: table}
    columns:
      - {name: is_trusted, description: "No mismatch and no row of int_shrinkage__faults reaches it."}

unit_tests:
  - name: shrinkage__every_sound_metric_counts_the_arms
    model: int_shrinkage__assignments
    config: &demo_only
      enabled: "{{ (project_name == 'ab_shrinkage' and target.type == 'duckdb') | as_bool }}"
    given:
      - {input: ref('int_shrinkage__unit_cells'), rows: []}
      - input: ref('int_shrinkage__arms')
        rows:
          - &visit {experiment_id: test, dimension: platform, metric: visit, arm: new, arm_key: new, assigned: 100,
                    scanned_input: "", has_impossible_counts: false, is_copy: false, has_stratum: false}
          - {<<: *visit, metric: doubled, assigned: 200, has_impossible_counts: true}
          - {<<: *visit, metric: buyers_only, assigned: 10}
    expect:
      rows: [{metric: visit, assigned: 100, is_fullest: true}, {metric: buyers_only, assigned: 10, is_fullest: false}]

  - name: shrinkage__a_planned_arm_with_no_units_is_expected_all_the_same
    model: int_shrinkage__arm_splits
    config: *demo_only
    given:
      - input: ref('int_shrinkage__assignments')
        rows: [{experiment_id: test, metric: visit, dimension: "", arm: Old, has_strata: false, assigned: 100}]
      - input: ref('stg_shrinkage__phases')
        rows:
          - {experiment_id: test, phase: 1, lower_arm: old, share: 0.75, is_ramped: false}
          - {experiment_id: test, phase: 1, lower_arm: new, share: 0.25, is_ramped: false}
    expect:
      rows: [{observed: 100, expected: 75}, {observed: 0, expected: 25}]

  - name: shrinkage__a_mismatch_starts_at_the_critical_chi_square
    description: At p = 0.001 that is 10.83 for two arms and 13.82 for three.
    model: int_shrinkage__balance
    config: *demo_only
    given:
      - input: ref('int_shrinkage__splits')
        rows:
          - {experiment_id: two_arms, metric: visit, dimension: "", bucket: "1", observed: 120, expected: 96}
          - {experiment_id: two_arms, metric: visit, dimension: "", bucket: "1", observed: 72, expected: 96}
          - {experiment_id: three_arms, metric: visit, dimension: "", bucket: "1", observed: 120, expected: 96}
          - {experiment_id: three_arms, metric: visit, dimension: "", bucket: "1", observed: 72, expected: 96}
          - {experiment_id: three_arms, metric: visit, dimension: "", bucket: "1", observed: 96, expected: 96}
    expect:
      rows:
        - {experiment_id: two_arms, chi_square: 12, df: 1, is_mismatch: true}
        - {experiment_id: three_arms, chi_square: 12, df: 2, is_mismatch: false}

  - name: shrinkage__a_running_test_has_run_only_until_now
    model: int_shrinkage__schedules
    config: *demo_only
    given:
      - {input: ref('stg_shrinkage__plan'), rows: []}
      - {input: ref('int_shrinkage__effects'), rows: [{experiment_id: ended}, {experiment_id: will_end}, {experiment_id: undated}]}
      - {input: ref('int_shrinkage__build'), rows: [{build_day: 9.5}]}
      - {input: ref('stg_shrinkage__totals'), rows: []}
      - input: ref('stg_shrinkage__phases')
        rows:
          - {experiment_id: ended, started_at: "1970-01-01", ended_at: "1970-01-08"}
          - {experiment_id: will_end, started_at: "1970-01-01", ended_at: "1970-01-29"}
    expect:
      rows:
        - {experiment_id: ended, state: finished, days_run: 7}
        - {experiment_id: will_end, state: running, days_run: 10}
        - {experiment_id: undated, state: finished, days_run: null}

  - name: shrinkage__a_mismatch_reaches_every_dimension_and_from_the_fullest_metric_every_metric
    model: int_shrinkage__designs
    config: *demo_only
    given:
      - input: ref('int_shrinkage__effects')
        format: csv
        rows: |
          experiment_id,metric,arm,dimension
          all,visit,new,Home Country
          all,spend,new,country
          one,visit,new,country
          one,spend,new,country
      - input: ref('int_shrinkage__balance')
        rows:
          - {experiment_id: all, metric: visit, dimension: "", is_mismatch: true, is_fullest: true}
          - {experiment_id: one, metric: visit, dimension: "", is_mismatch: true, is_fullest: false}
      - {input: ref('int_shrinkage__faults'), rows: []}
      - {input: ref('int_shrinkage__assignments'), rows: []}
      - {input: ref('stg_shrinkage__phases'), rows: []}
      - {input: ref('stg_shrinkage__plan_lists'), rows: [{experiment_id: all, list_name: dimensions, item_key: homecountry}]}
      - input: ref('int_shrinkage__schedules')
        format: sql
        rows: >
          select *, null as state, null as started_at, null as ended_at, null as days_run, null as planned_units
          from (values ('all'), ('one')) as experiments (experiment_id)
    expect:
      format: csv
      rows: |
        experiment_id,metric,is_declared,is_trusted
        all,visit,true,false
        all,spend,false,false
        one,visit,,false
        one,spend,,true
