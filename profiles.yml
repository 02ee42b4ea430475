# The demo's profile. Users' projects have their own.
ab_shrinkage:
  target: demo
  outputs:
    demo:
      type: duckdb
      path: demo.duckdb
      threads: 2
