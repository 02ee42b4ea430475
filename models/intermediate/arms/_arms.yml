models:
  - name: int_shrinkage__controls
    description: One row per input, experiment and spelling of an arm, and whether it is the control.
    config: {materialized: table}
    columns:
      - {name: arm_key, description: "What arms are grouped by: '' for every spelling of the control, otherwise the label."}

  - name: int_shrinkage__unit_cells
    description: >
      One row per row of stg_shrinkage__totals and dimension that it serves, with its segment's label. A segment such
      as (other) has several cells, which int_shrinkage__arms merges.
    config: {materialized: table}
    columns:
      - {name: scanned_input, description: "The input's name. If cells of two meet in one arm, its key was given twice."}
      - {name: counts_in_findings, description: "These cells hold each of the user's rows once. The others repeat them by dimension."}
      - {name: stratum, description: "The phase and the user's stratum together. Null if there is neither."}
      - {name: problem, description: "What makes the cell's numbers unusable, or null."}

  - name: int_shrinkage__weights
    description: One row per experiment, metric, variant, stratum and side, for the metrics that have several strata or phases.
    config: {materialized: table}
    columns:
      - {name: stratum_size, description: "The side's observations in the stratum, over all segments."}
      - {name: is_copy, description: "The control again, for a variant after the first. Counts pass over it."}

  - name: int_shrinkage__weighted_cells
    description: One row per row of int_shrinkage__unit_cells and comparison that it is in, with its sums weighted.
    config: {materialized: view}
    columns:
      - {name: compared_with, description: "The variant that the weights are for, or '' if there are none."}
      - {name: stratum_value, description: "The weighted mean over the cell's stratum and arm, with zeros outside the segment. Likewise the other three."}
      - {name: inside_segment, description: "The cell's observations, as they count in a variance."}
      - {name: outside_segment, description: "The cell's part of those in its stratum and arm that are outside the segment."}

  - name: int_shrinkage__summary_cells
    description: One row per row of a `summaries` input, as a cell, and one more where it is added up into the whole test.
    config: {materialized: view}

  - name: int_shrinkage__arms
    description: >
      One row per experiment, metric, dimension, segment, arm and reason for being left out. An observation's residual
      is value - mean * per, and its covariate's is covariate - covariate_mean * covariate_per.
    config: {materialized: table}
    columns:
      - {name: has_impossible_counts, description: "The key is repeated, or a summary's numbers are impossible."}
      - {name: mean, description: "The metric, before CUPED."}
      - {name: spread_within_cells, description: "Null if a cell gave no variance. It also sets the size of rounding error."}
      - {name: residual_squares, description: "The sum of the squared residuals."}
      - {name: covariate_squares, description: "The sum of the covariate's squared residuals."}
      - {name: residual_products, description: "The sum of the products of the two residuals."}
      - name: covariate_times_per
        description: >
          The sum of the covariate's residual times per. With the other sums of products, it moves the residuals to
          the mean of both arms.

unit_tests:
  - name: shrinkage__the_plan_outranks_the_input_on_the_control
    model: int_shrinkage__controls
    config: &demo_only
      enabled: "{{ (project_name == 'ab_shrinkage' and target.type == 'duckdb') | as_bool }}"
    given:
      - input: ref('stg_shrinkage__plan')
        rows: [{experiment_id: planned, lower_arm: old, is_control: true}]
      - input: ref('stg_shrinkage__totals')
        format: csv
        rows: |
          experiment_id,arm,is_named_control
          planned,OLD,false
          planned,control,true
          unplanned,Control,true
          unplanned,holdout,false
      - input: ref('stg_shrinkage__summaries')
        rows: [{experiment_id: counted, arm: Holdout, is_named_control: true}]
    expect:
      rows:
        - {experiment_id: planned, arm: OLD, is_control: true, arm_key: ""}
        - {experiment_id: planned, arm: control, is_control: false, arm_key: control}
        - {experiment_id: unplanned, arm: Control, is_control: true, arm_key: ""}
        - {experiment_id: unplanned, arm: holdout, is_control: false, arm_key: holdout}
        - {experiment_id: counted, arm: Holdout, is_control: true, arm_key: ""}

  - name: shrinkage__top_ranks_by_analysed_units_and_reaches_crossed_cells
    model: int_shrinkage__unit_cells
    config: *demo_only
    given:
      - input: ref('stg_shrinkage__totals')
        rows:
          - &country {input_name: log, experiment_id: test, dimension: country, top_segments: 1,
                      first_part_ranked_by: country, first_part: DE, enrolled: 5, units: 5}
          - {<<: *country, first_part: FR, enrolled: 4, units: 3}
          - {<<: *country, first_part: FR, enrolled: 9, units: 9, exclusion: several_arms}
          - &cell {input_name: log, experiment_id: test, dimension: cell, has_margins: true,
                   second_part_ranked_by: country, first_part: iOS, second_part: DE}
          - {<<: *cell, second_part: FR}
      - {input: ref('int_shrinkage__controls'), rows: []}
    expect:
      format: csv
      rows: |
        dimension,segment,margin_2,problem
        country,DE,,
        country,(other),,invalid_value
        cell,iOS / DE,DE,
        cell,iOS / (other),(other),

  - name: shrinkage__the_whole_test_is_added_up_from_a_sound_dimension
    model: int_shrinkage__summary_cells
    config: *demo_only
    given:
      - input: ref('stg_shrinkage__summaries')
        format: csv
        rows: |
          experiment_id,metric,arm,dimension,segment,units,conversions
          test,visit,new,larger,impossible,100,101
          test,visit,new,smaller,sound,8,4
      - {input: ref('int_shrinkage__controls'), rows: []}
    expect:
      rows:
        - {dimension: larger, counts_in_findings: true, problem: invalid_value, sum_value: null, value_by_value: null}
        - {dimension: smaller, counts_in_findings: true, problem: null, sum_value: 4, value_by_value: 2}
        - {dimension: "", counts_in_findings: false, problem: null, sum_value: 4, value_by_value: 2}

  - name: shrinkage__a_side_weighs_the_other_sides_share_of_its_stratum
    model: int_shrinkage__weights
    config: *demo_only
    given:
      - input: ref('int_shrinkage__unit_cells')
        rows:
          - &early {experiment_id: test, metric: spend, dimension: "", stratum: early, arm_key: "", observations: 75}
          - {<<: *early, arm_key: new, observations: 25}
          - {<<: *early, stratum: late}
    expect:
      rows:
        - {stratum: early, arm_key: "", weight: 0.25}
        - {stratum: early, arm_key: new, weight: 0.75}
        - {stratum: late, arm_key: "", weight: 0}

  - name: shrinkage__cells_merge_exactly
    description: The values 1 and 3 in one cell, and 5 and 7 in another, have a mean of 4 and squares of 20.
    model: int_shrinkage__arms
    config: *demo_only
    given:
      - {input: ref('int_shrinkage__weighted_cells'), rows: []}
      - input: ref('int_shrinkage__summary_cells')
        rows:
          - {arm: Control, arm_key: "", units: 2, sum_value: 4, value_by_value: 2}
          - {arm: control, arm_key: "", units: 2, sum_value: 12, value_by_value: 2}
    expect:
      rows: [{units: 4, mean: 4, residual_squares: 20, has_impossible_counts: false}]
