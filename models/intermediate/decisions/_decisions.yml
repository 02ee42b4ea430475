models:
  - name: int_shrinkage__verdicts
    description: One row per row of int_shrinkage__toplines, with its state, its sequential interval and its verdict.
    config: {materialized: table}
    columns:
      - {name: verdict_z, description: "How many standard errors a verdict takes: the sequential interval's while the test runs."}
      - {name: sequential_z_among_arms, description: "The same for a running test, once its tested_arms share the chance of a false alarm."}

  - name: int_shrinkage__stakes
    description: One row per experiment and metric that its decision rests on. A name in the plan has a row even if no input has it.
    config: {materialized: table}

  - name: int_shrinkage__harms
    description: One row per harmed segment of a metric and arm.
    config: {materialized: table}
    columns:
      - {name: is_exception, description: "The metric is at stake, and the dimension is declared."}

  - name: int_shrinkage__exceptions
    description: One row per experiment, arm and dimension whose harmed segments a decision may leave out, with how clear the harm is.
    config: {materialized: ephemeral}

  - name: int_shrinkage__rest_parts
    description: One row per segment, and one for the whole test, for each row of int_shrinkage__rests.
    config: {materialized: ephemeral}
    columns:
      - {name: is_covered, description: "The dimension's segments hold all of the test's units."}
      - {name: overlap_factor, description: "The variance of a sum of segments, over the sum of their variances."}

  - name: int_shrinkage__rests
    description: One row per experiment, arm, dimension that has exceptions, and metric at stake that has a topline and can trust the dimension.
    config: {materialized: table}

  - name: int_shrinkage__audiences
    description: One row per experiment, arm, audience and metric at stake.
    config: {materialized: table}
    columns:
      - {name: share, description: "The audience's part of all units, or of a ratio's denominator."}
      - {name: gap, description: "Variant less control, within the audience. For an input with no means, its effect as analysed. gap_se is cautious."}
      - {name: is_better, description: "After allowing for the number of arms. is_better_alone does not."}

  - name: int_shrinkage__choices
    description: One row per experiment, with its decision, the cause, and the chosen audience's gap on the primary metric.
    config: {materialized: table}

  - name: int_shrinkage__launches
    description: One row per experiment, metric, arm and audience. The Python model that shrinks across experiments reads it.
    config: {materialized: table}
    columns:
      - {name: launch, description: "Null unless the arm shipped. Then counted, or why it is not: running, untrusted or unmeasured."}
      - {name: weight_in_total, description: "A counted arm's reach, and otherwise 0."}
      - {name: gap_per_effect, description: "For an audience with exceptions, what turns model_effect back into a gap."}

  - name: int_shrinkage__forecasts
    description: One row per row of int_shrinkage__choices, with what following it is worth.
    config: {materialized: ephemeral}

  - name: int_shrinkage__reasons
    description: One row per row of int_shrinkage__forecasts, with its exceptions and its sentence.
    config: {materialized: ephemeral}

unit_tests:
  - name: shrinkage__an_experiment_ships_its_best_significant_arm
    model: int_shrinkage__launches
    config:
      enabled: "{{ (project_name == 'ab_shrinkage' and target.type == 'duckdb') | as_bool }}"
    given:
      - {input: ref('stg_shrinkage__plan'), rows: [{experiment_id: two_winners, lower_arm: control, reach: 0.25}]}
      - {input: ref('int_shrinkage__rests'), rows: []}
      - input: ref('int_shrinkage__verdicts')
        format: csv
        rows: |
          experiment_id,arm,state,direction,raw_effect,basis_effect,basis_se,cautious_z,verdict_z,is_trusted
          two_winners,good,finished,1,4,4,1,4,2,true
          two_winners,best,finished,1,5,5,1,4,2,true
          lucky,new,finished,1,9,9,9,1,2,true
          loser,new,finished,1,-4,-4,1,-4,2,true
          broken,new,finished,1,8,8,1,4,2,false
          early,new,running,1,8,8,1,4,3,true
    expect:
      format: csv
      rows: |
        experiment_id,arm,launch,weight_in_total
        two_winners,good,,0
        two_winners,best,counted,0.25
        lucky,new,,0
        loser,new,,0
        broken,new,untrusted,0
        early,new,running,0
