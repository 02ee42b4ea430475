name: ab_shrinkage
version: "0.2.0"
config-version: 2
require-dbt-version: [">=1.11.0", "<2.0.0"]
profile: ab_shrinkage

model-paths: [models, python_models]
test-paths: [tests/dbt]

flags:
  send_anonymous_usage_stats: false

# No `vars:` here: they would leak into users' projects. The defaults are in macros/spec/.

models:
  ab_shrinkage:
    +materialized: table
    +pre-hook: "{{ ab_shrinkage._before_model() }}"
    marts:
      +contract: {enforced: true}
      +persist_docs: {relation: true, columns: true}
