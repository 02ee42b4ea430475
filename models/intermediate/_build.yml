models:
  - name: int_shrinkage__build
    description: One row, with the id and the settings of the latest build.
    config: {materialized: table}
    columns:
      - {name: build_id, description: "dbt's invocation id. It travels with the numbers into every table for BI."}
      - {name: build_day, description: "When the build started, in days since 1970 (UTC)."}
      - {name: critical_z, description: "How many standard errors an interval at this confidence reaches to each side."}
      - {name: has_python, description: "Whether the Python models run."}
