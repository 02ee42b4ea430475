models:
  - name: int_shrinkage__assignments
    description: One row per experiment, dimension, segment and arm, with how many were randomised to it.
    config: {materialized: table}
    columns:
      - {name: assigned, description: "What was randomised: clusters if there are any, otherwise units."}
      - {name: enrolled, description: "Units, before any metric leaves some out."}

  - name: int_shrinkage__splits
    description: One row per experiment, dimension, bucket and arm, with the count that it has and the one it should have.
    config: {materialized: view}
    columns:
      - {name: bucket, description: "A segment, or '' for all the small ones together and for the whole test."}

  - name: int_shrinkage__balance
    description: One row per experiment and dimension, with the chi-square test of its split.
    config: {materialized: table}
    columns:
      - {name: is_mismatch, description: "The p-value is under 0.001."}
      - {name: has_shares, description: "The plan gave the shares. Otherwise equal ones were assumed."}

  - name: int_shrinkage__designs
    description: One row per experiment and dimension, with what is known about how it was run.
    config: {materialized: table}
    columns:
      - {name: is_trusted, description: "Neither this dimension nor the whole test has a mismatch."}
      - {name: days_run, description: "By the plan's dates, or else by the exposures. Null if neither gives a start."}

unit_tests:
  - name: shrinkage__the_fullest_sound_metric_counts_the_arms
    model: int_shrinkage__assignments
    config: &demo_only
      enabled: "{{ (project_name == 'ab_shrinkage' and target.type == 'duckdb') | as_bool }}"
    given:
      - input: ref('int_shrinkage__arms')
        format: csv
        rows: |
          experiment_id,dimension,metric,arm,arm_key,assigned,has_impossible_counts
          test,platform,doubled,new,new,200,true
          test,platform,visit,new,new,100,false
          test,platform,buyers_only,new,new,10,false
    expect:
      rows: [{arm: new, assigned: 100}]

  - name: shrinkage__a_planned_arm_with_no_units_is_expected_all_the_same
    model: int_shrinkage__splits
    config: *demo_only
    given:
      - input: ref('int_shrinkage__assignments')
        rows: [{experiment_id: test, dimension: "", arm: Old, assigned: 100}]
      - input: ref('stg_shrinkage__plan')
        rows:
          - {experiment_id: test, arm: old, lower_arm: old, share: 3}
          - {experiment_id: test, arm: new, lower_arm: new, share: 1}
    expect:
      rows: [{observed: 100, expected: 75}, {observed: 0, expected: 25}]

  - name: shrinkage__a_mismatch_starts_at_the_critical_chi_square
    description: At p = 0.001 that is 10.83 for two arms and 13.82 for three.
    model: int_shrinkage__balance
    config: *demo_only
    given:
      - input: ref('int_shrinkage__splits')
        rows:
          - {experiment_id: two_arms, dimension: "", observed: 120, expected: 96}
          - {experiment_id: two_arms, dimension: "", observed: 72, expected: 96}
          - {experiment_id: three_arms, dimension: "", observed: 120, expected: 96}
          - {experiment_id: three_arms, dimension: "", observed: 72, expected: 96}
          - {experiment_id: three_arms, dimension: "", observed: 96, expected: 96}
    expect:
      rows:
        - {experiment_id: two_arms, chi_square: 12, df: 1, is_mismatch: true}
        - {experiment_id: three_arms, chi_square: 12, df: 2, is_mismatch: false}

  - name: shrinkage__a_mismatch_in_the_whole_test_reaches_every_dimension
    model: int_shrinkage__designs
    config: *demo_only
    given:
      - input: ref('int_shrinkage__effects')
        rows: [{experiment_id: test, dimension: Home Country}, {experiment_id: test, dimension: country}]
      - {input: ref('int_shrinkage__balance'), rows: [{experiment_id: test, dimension: "", is_mismatch: true}]}
      - {input: ref('stg_shrinkage__plan'), rows: [{experiment_id: test, dimensions: ",homecountry,", start_day: 100}]}
      - {input: ref('int_shrinkage__assignments'), rows: []}
      - {input: ref('int_shrinkage__build'), rows: [{build_day: 106.5}]}
    expect:
      rows:
        - {dimension: Home Country, is_declared: true, is_trusted: false, days_run: 7}
        - {dimension: country, is_declared: false, is_trusted: false, days_run: 7}
