name: dbt_postgres_py
version: "1.0"
config-version: 2
macro-paths: [macros]
