models:
  - name: int_shrinkage__pairs
    description: >
      One row per experiment, metric, variant arm, dimension and segment. It has the columns of int_shrinkage__arms
      twice, for the control and for the variant.
    config: {materialized: view}
    columns:
      - {name: control_count, description: "Observations: units, or clusters if there are any."}
      - {name: control_plain_mean, description: "The mean before CUPED. Null if the arm has a problem."}

  - name: int_shrinkage__adjusted
    description: One row per row of int_shrinkage__pairs, after CUPED and the delta method.
    config: {materialized: view}
    columns:
      - {name: cuped_slope, description: "How much the metric rises with its covariate, over both arms. 0 without one."}
      - {name: control_mean, description: "The plain mean, less the slope times how far the arm's covariate is above that of both arms."}
      - {name: control_variance, description: "Of one observation. Over control_count, it is the mean's squared standard error."}

  - name: int_shrinkage__differences
    description: One row per row of int_shrinkage__adjusted, with the variant less the control.
    config: {materialized: view}
    columns:
      - {name: raw_effect, description: "As users see it: a difference, or a lift on the relative scale."}
      - {name: effect, description: "As it is analysed: a difference, or a log ratio on the relative scale. se goes with it."}
      - {name: statistic, description: "z for a proportion, otherwise Welch's t with welch_df degrees of freedom."}
      - {name: control_effective_variance, description: "Of one effective observation: int_shrinkage__arms counts those."}
      - {name: control_concentration, description: "The sum of each observation's squared share of the denominator."}
      - {name: shared_se, description: "The difference's standard error, if both arms have one variance."}
      - {name: cautious_statistic, description: "The difference over the larger of shared_se and the standard error from each arm's own variance."}
      - {name: caution, description: "That larger standard error, over the standard one."}

  - name: int_shrinkage__merged
    description: One row per experiment, metric, variant arm, dimension and segment, with the `effects` inputs added.
    config: {materialized: view}
    columns:
      - {name: copies, description: "How many rows had this key. More than one is an error."}

  - name: int_shrinkage__effects
    description: One row per row of int_shrinkage__merged, tested. The whole test is the dimension ''.
    config: {materialized: table}
    columns:
      - {name: direction, description: "1 if higher is better, and -1 if lower is."}
      - {name: half_width, description: "How far the interval reaches to each side of `effect`."}
      - {name: gap_se, description: "The cautious standard error of variant less control, on either scale. Without means, that of `effect`."}
      - {name: cautious_z, description: "z by the cautious test, and never larger. Verdicts and corrected p-values rest on it."}

unit_tests:
  - name: shrinkage__a_segment_keeps_its_row_without_an_arm
    model: int_shrinkage__pairs
    config: &demo_only
      enabled: "{{ (project_name == 'ab_shrinkage' and target.type == 'duckdb') | as_bool }}"
    given:
      - input: ref('int_shrinkage__arms')
        rows:
          - &old {experiment_id: test, metric: spend, dimension: platform, segment: iOS, arm: old, is_control: true, compared_with: "", units: 5}
          - {<<: *old, arm: new, is_control: false, units: 6}
          - {<<: *old, segment: TV, units: 1}
          - {<<: *old, experiment_id: lost, arm: new, is_control: false, units: 2}
    expect:
      format: csv
      rows: |
        experiment_id,segment,arm,control_units,variant_units,problem
        test,iOS,new,5,6,
        test,TV,new,1,0,
        lost,iOS,new,0,2,no_control

  - name: shrinkage__cuped_removes_what_the_covariate_explains
    description: >
      In both arms the value rises by 2 with the covariate, and the variant's covariate is 1 higher. So all of its
      lead of 2 is explained, and of each arm's squares of 20, 4 remain.
    model: int_shrinkage__adjusted
    config: *demo_only
    given:
      - input: ref('int_shrinkage__pairs')
        rows:
          - {is_proportion: false, control_count: 5, variant_count: 5,
             control_plain_mean: 10, variant_plain_mean: 12, control_covariate_mean: 3, variant_covariate_mean: 4,
             control_sum_per: 5, variant_sum_per: 5, control_sum_covariate_per: 5, variant_sum_covariate_per: 5,
             control_spread_within_cells: 20, variant_spread_within_cells: 20,
             control_residual_squares: 20, variant_residual_squares: 20,
             control_residual_products: 8, variant_residual_products: 8,
             control_covariate_squares: 4, variant_covariate_squares: 4,
             control_residual_times_covariate_per: 0, variant_residual_times_covariate_per: 0,
             control_covariate_times_per: 0, variant_covariate_times_per: 0,
             control_covariate_times_covariate_per: 0, variant_covariate_times_covariate_per: 0,
             control_per_times_covariate_per: 5, variant_per_times_covariate_per: 5,
             control_covariate_per_squares: 5, variant_covariate_per_squares: 5}
    expect:
      rows: [{cuped_slope: 2, control_mean: 11, variant_mean: 11, control_variance: 1, variant_variance: 1}]

  - name: shrinkage__a_difference_or_why_there_is_none
    model: int_shrinkage__differences
    config: *demo_only
    given:
      - input: ref('int_shrinkage__adjusted')
        format: csv
        rows: |
          segment,scale,is_proportion,control_count,variant_count,control_mean,variant_mean,control_variance,variant_variance
          welch,absolute,false,5,5,1,7,10,10
          rates,absolute,true,8,8,0.25,0.75,0.1875,0.1875
          from_zero,relative,false,5,5,0,6,10,10
          alone,absolute,false,5,0,1,,10,
    expect:
      format: csv
      rows: |
        segment,raw_effect,statistic,welch_df,problem
        welch,6,3,8,
        rates,0.5,2,,
        from_zero,,3,8,mean_not_positive
        alone,,,,one_arm

  - name: shrinkage__a_key_from_two_inputs_keeps_no_numbers
    model: int_shrinkage__merged
    config: *demo_only
    given:
      - {input: ref('int_shrinkage__differences'), rows: [{segment: twice, effect: 1}]}
      - {input: ref('stg_shrinkage__effects'), rows: [{segment: twice, effect: 2}, {segment: once, effect: 3}, {segment: blank}]}
    expect:
      format: csv
      rows: |
        segment,effect,copies,problem
        twice,,2,repeated_key
        once,3,1,
        blank,,1,no_effect

  - name: shrinkage__an_interval_or_why_there_is_none
    model: int_shrinkage__effects
    config: *demo_only
    given:
      - {input: ref('int_shrinkage__build'), rows: [{critical_z: 2}]}
      - input: ref('int_shrinkage__merged')
        format: csv
        rows: |
          segment,scale,effect,se,statistic,welch_df
          normal,absolute,3,1,3,
          constant,absolute,3,0,,
          unknown,absolute,3,,,
          tiny,absolute,3,1,3,2
    expect:
      format: csv
      rows: |
        segment,raw_low,raw_high,status
        normal,1,5,ok
        constant,,,no_variation
        unknown,,,no_variance
        tiny,,,few_units
