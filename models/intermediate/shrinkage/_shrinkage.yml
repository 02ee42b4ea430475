models:
  - name: int_shrinkage__pools
    description: One row per experiment, metric, arm and dimension, with its size.
    config: {materialized: table}
    columns:
      - {name: is_oversized, description: "The pool has more segments than the limit, and is neither shrunk nor ranked."}
      - {name: difference_level, description: "The p-value below which the pool's segments are said to differ."}
      - {name: harm_level, description: "The p-value that the pool's segments share out, below which one is said to be harmed."}

  - name: int_shrinkage__estimates
    description: One row per segment of a pool that is within the limit. The Python models read it.
    config:
      materialized: "{{ 'table' if target.type == 'bigquery' else 'view' }}"

  - name: int_shrinkage__raw_ranks
    description: One row per row of int_shrinkage__estimates, with its raw rank, its corrected p-values and is_harmed.
    config: {materialized: table}

  - name: int_shrinkage__toplines
    description: One row per experiment, metric and arm.
    config: {materialized: table}
    columns:
      - {name: basis, description: "The scale on which the metric's experiments are compared: relative wherever that is possible."}
      - {name: basis_effect, description: "The effect on that scale. basis_se goes with it."}
      - {name: model_effect, description: "What is shrunk: basis_effect, or for a lift the difference over both arms' mean. model_se goes with it."}
      - {name: variant_share, description: "The variant's weight in that mean. Null if model_effect is basis_effect."}

unit_tests:
  - name: shrinkage__ranks_allow_for_rounding_and_direction
    model: int_shrinkage__raw_ranks
    config: &demo_only
      enabled: "{{ (project_name == 'ab_shrinkage' and target.type == 'duckdb') | as_bool }}"
    given:
      - input: ref('int_shrinkage__estimates')
        format: csv
        rows: |
          segment,direction,raw_effect,cautious_p_value
          first,-1,-0.009999999999999995,0.125
          also_first,-1,-0.009999999999999998,0.125
          flat,-1,0,1
          last,-1,0.5,0.375
          unknown,-1,,
    expect:
      format: csv
      rows: |
        segment,raw_rank,p_bonferroni,p_fdr
        first,1,0.5,0.25
        also_first,1,0.5,0.25
        flat,3,1,1
        last,4,1,0.5
        unknown,,,

  - name: shrinkage__one_negative_mean_takes_a_metric_off_lifts
    model: int_shrinkage__toplines
    config: *demo_only
    given:
      - {input: ref('int_shrinkage__findings'), rows: []}
      - input: ref('int_shrinkage__designs')
        rows:
          - {experiment_id: first, metric: spend, arm: new, dimension: ""}
          - {experiment_id: first, metric: profit, arm: new, dimension: ""}
          - {experiment_id: second, metric: profit, arm: new, dimension: ""}
      - input: ref('int_shrinkage__effects')
        rows:
          - &positive {experiment_id: first, metric: spend, arm: new, dimension: "", scale: absolute,
                       control_mean: 1, variant_mean: 3, raw_effect: 2, effect: 2, log_ratio: 1}
          - {<<: *positive, metric: profit}
          - {<<: *positive, metric: profit, experiment_id: second, control_mean: -1}
    expect:
      rows:
        - {experiment_id: first, metric: spend, basis: relative, basis_effect: 1}
        - {experiment_id: first, metric: profit, basis: absolute, basis_effect: 2}
        - {experiment_id: second, metric: profit, basis: absolute, basis_effect: 2}
