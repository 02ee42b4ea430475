name: dbt_spark_py
version: "1.0"
config-version: 2
macro-paths: [macros]
