models:
  - name: int_shrinkage__split_changes
    description: One row per input, experiment and phase in which the split between arms changed.
    config: {materialized: ephemeral}

  - name: int_shrinkage__crossings
    description: One row per input and experiment whose units crossed between arms mostly in one direction.
    config: {materialized: ephemeral}

  - name: int_shrinkage__covariate_gaps
    description: One row per experiment, metric and variant whose covariate differs from the control's.
    config: {materialized: ephemeral}

  - name: int_shrinkage__event_joins
    description: One row per finding about events that did not reach a unit, or may have reached the wrong one.
    config: {materialized: ephemeral}

  - name: int_shrinkage__plan_faults
    description: One row per finding about a plan that does not say enough to read its experiment by.
    config: {materialized: ephemeral}

  - name: int_shrinkage__faults
    description: One row per finding of the checks that can take trust away, apart from a mismatch of the arms' sizes.
    config: {materialized: table}
    columns:
      - {name: breaks_trust, description: "The metric is untrusted or, if that is null, the whole experiment."}
      - {name: explains_imbalance, description: "A ramp or a rollout. Findings about the arms' sizes then point to this one."}

unit_tests:
  - name: shrinkage__a_ramp_is_found_and_a_split_that_differs_between_strata_is_not
    model: int_shrinkage__split_changes
    config: &demo_only
      enabled: "{{ (project_name == 'ab_shrinkage' and target.type == 'duckdb') | as_bool }}"
    given:
      - input: ref('stg_shrinkage__totals')
        format: csv
        rows: |
          tally,input_name,experiment_id,stratum,tallied_day,arm,tallied
          entries,log,ramp,,2026-03-02,old,90
          entries,log,ramp,,2026-03-02,new,10
          entries,log,ramp,,2026-03-03,old,50
          entries,log,ramp,,2026-03-03,new,50
          entries,log,stores,north,2026-03-02,old,90
          entries,log,stores,north,2026-03-02,new,10
          entries,log,stores,south,2026-03-03,old,50
          entries,log,stores,south,2026-03-03,new,50
    expect:
      rows: [{experiment_id: ramp, arm: new, affected_rows: 200}]

  - name: shrinkage__crossers_may_come_from_the_arms_evenly_or_by_their_sizes
    model: int_shrinkage__crossings
    config: *demo_only
    given:
      - input: ref('stg_shrinkage__totals')
        format: csv
        rows: |
          tally,input_name,experiment_id,tallied_day,arm,tallied
          entries,log,evenly,2026-03-02,old,9000
          entries,log,evenly,2026-03-02,new,1000
          crossings,log,evenly,2026-03-03,old,100
          crossings,log,evenly,2026-03-03,new,100
          entries,log,by_size,2026-03-02,old,9000
          entries,log,by_size,2026-03-02,new,1000
          crossings,log,by_size,2026-03-03,old,180
          crossings,log,by_size,2026-03-03,new,20
          entries,log,rollout,2026-03-02,old,9000
          entries,log,rollout,2026-03-02,new,1000
          crossings,log,rollout,2026-03-03,old,200
    expect:
      rows: [{experiment_id: rollout, arm: old, affected_rows: 200}]
