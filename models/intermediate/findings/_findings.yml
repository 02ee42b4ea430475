models:
  - name: int_shrinkage__row_findings
    description: One row per finding about rows that are impossible, or an experiment that has no control.
    config: {materialized: ephemeral}

  - name: int_shrinkage__count_findings
    description: One row per finding about units that were left out, or whose values cannot be used.
    config: {materialized: ephemeral}

  - name: int_shrinkage__label_findings
    description: One row per finding about labels, metrics and dimensions.
    config: {materialized: ephemeral}

  - name: int_shrinkage__segment_findings
    description: One row per finding about segments that cannot be analysed as they are.
    config: {materialized: ephemeral}

  - name: int_shrinkage__plan_findings
    description: One row per finding about the plan, and about how the experiments kept to it.
    config: {materialized: ephemeral}

  - name: int_shrinkage__split_findings
    description: One row per finding about the arms' sizes.
    config: {materialized: ephemeral}

  - name: int_shrinkage__log_findings
    description: One row per finding about what a scan passed over.
    config: {materialized: ephemeral}

  - name: int_shrinkage__findings
    description: One row per finding that needs no shrinkage, with the columns of shrinkage__checks.
    config: {materialized: table}

unit_tests:
  - name: shrinkage__units_left_out_warn_above_one_percent
    model: int_shrinkage__count_findings
    config:
      enabled: "{{ (project_name == 'ab_shrinkage' and target.type == 'duckdb') | as_bool }}"
    given:
      - {input: ref('stg_shrinkage__effects'), rows: []}
      - {input: ref('int_shrinkage__faults'), rows: []}
      - {input: ref('stg_shrinkage__phases'), rows: []}
      - input: ref('int_shrinkage__arms')
        format: csv
        rows: |
          experiment_id,metric,counts_in_findings,exclusion,enrolled
          test,visit,true,,97
          test,visit,true,null_ids,1
          test,visit,true,several_arms,2
          test,spend,true,,97
          test,spend,true,null_ids,1
          test,spend,true,several_arms,2
    expect:
      rows:
        - {check_name: null_ids, severity: info, affected_rows: 1}
        - {check_name: several_arms, severity: warn, affected_rows: 2}
