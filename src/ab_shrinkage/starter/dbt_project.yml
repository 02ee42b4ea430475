name: experiments
profile: experiments

flags:
  send_anonymous_usage_stats: false

vars:
  shrinkage__inputs:
    # Any name. Add more inputs beside it.
    checkout_test:
      # One row per experiment, metric, dimension, segment and arm, as in seeds/segment_counts.csv.
      kind: summaries
      table: segment_counts  # a model, seed or snapshot, or [source_name, table_name]
      control: control       # the label of the control arm, in any letter case

    # With one row per user, the package does the counting:
    # email_test:
    #   kind: units
    #   table: fct_email_test
    #   unit: customer_id
    #   arm: arm
    #   dimensions: [platform, {name: country, top: 20}]  # values from before assignment only
    #   metrics:
    #     visit: {type: conversion, column: visited}
    #     spend: {type: mean, column: spend}

  shrinkage__method: moments  # moments | reml | paule_mandel | portfolio
  shrinkage__confidence: 0.95

seeds:
  experiments:
    segment_counts:
      # Without this, a seed reads the label 007 as the number 7.
      +column_types: {experiment_id: text, segment: text}
