name: ab_shrinkage
version: "0.1.0"
config-version: 2
require-dbt-version: [">=1.11.0", "<2.0.0"]
profile: ab_shrinkage

model-paths: [models, python_models]
test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false

# No `vars:` here: they would leak into users' projects. The defaults are in macros/config/.

models:
  ab_shrinkage:
    +materialized: table
    +pre-hook: "{{ ab_shrinkage.prepare_session() }}"
    # Each of these has one reader, so a table would only cost time.
    staging:
      stg_shrinkage__summaries: &inlined {+materialized: ephemeral}
    intermediate:
      int_shrinkage__pairs: *inlined
      int_shrinkage__row_findings: *inlined
      int_shrinkage__label_findings: *inlined
    # Everything from the first Python model on is off where the adapter cannot run it.
    python:
      +enabled: &runs_python >-
        {{ (target.type in ['duckdb', 'postgres_py', 'spark_py', 'snowflake', 'bigquery', 'databricks']) | as_bool }}
    results:
      +enabled: *runs_python
      int_shrinkage__result_findings: *inlined
    marts:
      +enabled: *runs_python
      +contract: {enforced: true}
      +persist_docs: {relation: true, columns: true}
      shrinkage__raw_effects:
        +enabled: true

data_tests:
  ab_shrinkage:
    +enabled: *runs_python
