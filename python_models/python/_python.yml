# `_has_python` in macros/spec/settings.sql repeats the condition for the SQL side, and a test keeps them equal.
# Here a var that holds env_var() is not rendered yet, so a model is on unless the var plainly says that it is not needed.
models:
  - name: int_shrinkage__posteriors
    description: >
      One row per segment that could be shrunk, with its pool's fit, on the scale that is analysed.
    config: &always
      materialized: table
      enabled: >-
        {{ (var('shrinkage__python', true) | lower != 'false'
        and target.type in ['duckdb', 'postgres_py', 'spark_py', 'snowflake', 'bigquery', 'databricks']) | as_bool }}

  - name: int_shrinkage__programme
    description: One row per experiment, metric and arm that could be shrunk toward the metric's other experiments.
    config: *always

  - name: int_shrinkage__priors
    description: One row per metric, part and size of what the portfolio method learned.
    config:
      materialized: table
      enabled: >-
        {{ (var('shrinkage__method', 'moments') not in ['moments', 'paule_mandel', 'reml']
        and var('shrinkage__python', true) | lower != 'false'
        and target.type in ['duckdb', 'postgres_py', 'spark_py', 'snowflake', 'bigquery', 'databricks']) | as_bool }}

  - name: int_shrinkage__backtest
    description: One row per metric and method, with its estimated error.
    config:
      materialized: table
      enabled: >-
        {{ (var('shrinkage__backtest', false) | lower != 'false' and var('shrinkage__python', true) | lower != 'false'
        and target.type in ['duckdb', 'postgres_py', 'spark_py', 'snowflake', 'bigquery', 'databricks']) | as_bool }}
