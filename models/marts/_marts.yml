anchors:
  - &double "{{ {'bigquery': 'float64', 'spark_py': 'double', 'spark': 'double', 'databricks': 'double'}.get(target.type, 'double precision') }}"
  - &time "{{ 'timestamp_ntz' if target.type in ['spark_py', 'spark', 'databricks', 'snowflake'] else 'timestamp' }}"
  - &table {materialized: table}

models:
  - name: shrinkage__raw_effects
    config: *table
    description: >
      What each segment measured, before any shrinkage. One row per experiment, metric, arm and segment, and one
      with no dimension or segment for the whole test.
    columns:
      - &experiment_id {name: experiment_id, data_type: string, description: "The experiment."}
      - &metric {name: metric, data_type: string, description: "What was measured."}
      - &arm {name: arm, data_type: string, description: "The variant that is compared with the control."}
      - &dimension {name: dimension, data_type: string, description: "What the units are split by, such as platform."}
      - &segment {name: segment, data_type: string, description: "One value of the dimension, such as iOS."}
      - &control_units {name: control_units, data_type: bigint, description: "How many units were measured in the control."}
      - &variant_units {name: variant_units, data_type: bigint, description: "How many units were measured in the variant."}
      - &control_mean {name: control_mean, data_type: *double, description: "The control's rate or average, adjusted for the covariate if there is one."}
      - &variant_mean {name: variant_mean, data_type: *double, description: "The variant's rate or average, adjusted for the covariate if there is one."}
      - &raw_effect {name: raw_effect, data_type: *double, description: "Variant less control, as measured: 0.0225 is 2.25 points. On the relative scale it is a lift: 0.176 is 17.6%."}
      - &raw_se {name: raw_se, data_type: *double, description: "How far chance typically moves the raw effect. In log units on the relative scale."}
      - &raw_low {name: raw_low, data_type: *double, description: "The lower end of the raw effect's confidence interval."}
      - &raw_high {name: raw_high, data_type: *double, description: "The upper end of the raw effect's confidence interval."}
      - &relative_lift {name: relative_lift, data_type: *double, description: "The difference as a fraction of the control's size. Null where the control is within two standard errors of zero."}
      - &z {name: z, data_type: *double, description: "How far the result is from no effect, on the normal curve. Beyond about 2 is unusual."}
      - &p_value {name: p_value, data_type: *double, description: "How often chance alone gives a difference this large, either way. It ignores how many segments were looked at."}
      - &scale {name: scale, data_type: string, description: "absolute if effects are differences, relative if they are lifts."}
      - &better {name: better, data_type: string, description: "Which way is good for this metric: higher or lower."}
      - &is_rate {name: is_rate, data_type: boolean, description: "True for a conversion, whose effects read best in percentage points."}
      - &status {name: status, data_type: string, description: "ok, or why some numbers are missing."}
      - &confidence {name: confidence, data_type: *double, description: "The level of the row's intervals, such as 0.95."}
      - &build_id {name: build_id, data_type: string, description: "The dbt invocation that read the data and settings behind the row. Null if a partial run mixed two."}

  - name: shrinkage__segments
    config: *table
    description: >
      Each segment's raw effect beside its shrunk effect, which is the better guess at what it will do next.
      One row per experiment, metric, arm and segment.
    columns:
      - *experiment_id
      - *metric
      - *arm
      - *dimension
      - *segment
      - {name: label, data_type: string, description: "The segment, for a chart. A bare number or flag gets its dimension's name, as in: newbie = 1."}
      - {name: position, data_type: *double, description: "What to sort an ordered dimension's segments by. Null if it has no order, and for (missing) and (other)."}
      - *control_units
      - *variant_units
      - *control_mean
      - *variant_mean
      - *raw_effect
      - *raw_se
      - *raw_low
      - *raw_high
      - *relative_lift
      - *z
      - *p_value
      - {name: p_bonferroni, data_type: *double, description: "The cautious p-value, corrected so that even one false alarm in the dimension is rare."}
      - {name: p_fdr, data_type: *double, description: "The cautious p-value, corrected so that false alarms are a small share of the dimension's alarms (Benjamini-Hochberg)."}
      - {name: raw_rank, data_type: bigint, description: "The place by raw effect within the dimension. 1 is best, and equal effects share a place."}
      - {name: model_se, data_type: *double, description: "The standard error that shrinkage used: raw_se, unless the segment has too little data to estimate its own."}
      - {name: target_effect, data_type: *double, description: "What the raw effect is pulled toward: the pooled effect, adjusted for the segment's baseline, neighbours, margins and history where those are known."}
      - {name: shrinkage_factor, data_type: *double, description: "How much of its distance from the target the segment keeps: 0 is none, 1 is all. It is not a probability."}
      - {name: shrunk_effect, data_type: *double, description: "The best guess at the segment's true effect. Plan with this number."}
      - {name: posterior_se, data_type: *double, description: "How far the shrunk effect is typically from the truth. For a range, use shrunk_low and shrunk_high."}
      - {name: shrunk_low, data_type: *double, description: "The lower end of the range that the true effect probably lies in."}
      - {name: shrunk_high, data_type: *double, description: "The upper end of the range that the true effect probably lies in."}
      - {name: prob_positive, data_type: *double, description: "The chance that the true effect is above zero, whichever way is better."}
      - {name: prob_above_pool, data_type: *double, description: "The chance that the true effect is above the dimension's pooled effect. A higher baseline can be the whole reason."}
      - {name: shrunk_rank, data_type: bigint, description: "The place by shrunk effect within the dimension. 1 is best, and equal effects share a place."}
      - &q {name: q, data_type: *double, description: "How much the dimension's segments differ. Chance alone gives about q_df."}
      - &q_df {name: q_df, data_type: bigint, description: "The degrees of freedom of q: the number of segments, less one."}
      - {name: verdict, data_type: string, description: "better or worse if the shrunk range and the segment's own result both say so, or worse if is_harmed. follows_overall if only the range does, because of the other segments. Otherwise unclear, or untrusted."}
      - {name: is_harmed, data_type: boolean, description: "True if the segment's own result is worse than chance gives among all of the experiment's segments, and in daily looks while it runs. Act on this."}
      - {name: is_outlier, data_type: boolean, description: "True if the segment is far from what the others predict. Look for a bug before trusting its shrunk effect."}
      - {name: type_s_rate, data_type: *double, description: "The chance that the raw effect points the wrong way. Null if it is zero."}
      - {name: type_m_ratio, data_type: *double, description: "If a test this size came out significant, how many times it would overstate the effect."}
      - {name: units_needed, data_type: bigint, description: "Units per arm for a new test of this segment alone to confirm its direction 80% of the time. Null if the direction is too doubtful for any size to do that."}
      - {name: days_needed, data_type: bigint, description: "How long that test would take at this test's traffic."}
      - {name: is_declared, data_type: boolean, description: "Whether the plan named this dimension before the test. Null if the plan names none."}
      - &is_trusted {name: is_trusted, data_type: boolean, description: "False if a check found something that can bias every number, such as a broken split. shrinkage__checks says what."}
      - &method {name: method, data_type: string, description: "The shrinkage method that made the row."}
      - *scale
      - *better
      - *is_rate
      - *status
      - *confidence
      - *build_id

  - name: shrinkage__pools
    config: *table
    description: Whether the segments of a dimension really differ. One row per experiment, metric, arm and dimension.
    columns:
      - *experiment_id
      - *metric
      - *arm
      - *dimension
      - {name: segments, data_type: bigint, description: "How many segments were shrunk together."}
      - {name: segments_left_out, data_type: bigint, description: "How many more had no effect to shrink. Their own status says why."}
      - {name: pooled_effect, data_type: *double, description: "The segments' average effect. Where they have targets of their own, it is their topline. Otherwise precise ones count more."}
      - {name: pooled_se, data_type: *double, description: "How far chance typically moves the pooled effect."}
      - *q
      - *q_df
      - {name: q_p_value, data_type: *double, description: "How often chance alone makes segments differ this much. It ignores how many dimensions and metrics were looked at."}
      - {name: difference, data_type: string, description: "real if the segments respond differently, baseline if they differ only as their baselines do, otherwise unclear. It allows for all of the experiment's pools, and for daily looks while it runs."}
      - {name: tau2, data_type: *double, description: "The square of tau."}
      - {name: tau, data_type: *double, description: "How far the segments' true effects typically are from their targets, at the average baseline. In log units on the relative scale."}
      - {name: tau_low, data_type: *double, description: "The lower end of tau's confidence interval."}
      - {name: tau_high, data_type: *double, description: "The upper end of tau's confidence interval."}
      - {name: i2, data_type: *double, description: "The share of the segments' spread around their targets that is real and not noise, from 0 to 1."}
      - *method
      - *scale
      - *status
      - *confidence
      - *build_id

  - name: shrinkage__experiments
    config: *table
    description: Each test's topline, raw and shrunk toward the metric's other tests. One row per experiment, metric and arm.
    columns:
      - *experiment_id
      - *metric
      - *arm
      - {name: role, data_type: string, description: "primary or guardrail, as the plan says. Null for any other metric."}
      - &state {name: state, data_type: string, description: "running or finished. While a test runs, read its sequential interval."}
      - {name: started_at, data_type: *time, description: "The plan's start, or else the first exposure, in UTC. Null if there is neither."}
      - {name: ended_at, data_type: *time, description: "The plan's end, in UTC. Null if it gives none."}
      - *control_units
      - *variant_units
      - *control_mean
      - *variant_mean
      - *raw_effect
      - *raw_se
      - *raw_low
      - *raw_high
      - *relative_lift
      - *z
      - *p_value
      - {name: sequential_low, data_type: *double, description: "The lower end of a wider interval that stays valid if you look every day."}
      - {name: sequential_high, data_type: *double, description: "The upper end of a wider interval that stays valid if you look every day."}
      - {name: verdict, data_type: string, description: "better, worse, unclear or untrusted. It is safe to read every day: it goes by the sequential interval until the test is finished."}
      - {name: srm_p_value, data_type: *double, description: "How often chance alone puts the arms' sizes this far from the intended split. Under 0.001 is a mismatch."}
      - *is_trusted
      - {name: shrunk_effect, data_type: *double, description: "The best guess at the true effect, given how this metric's other tests came out."}
      - {name: shrunk_low, data_type: *double, description: "The lower end of the range that the true effect probably lies in."}
      - {name: shrunk_high, data_type: *double, description: "The upper end of the range that the true effect probably lies in."}
      - *scale
      - *better
      - *is_rate
      - *status
      - *confidence
      - *build_id

  - name: shrinkage__decisions
    config: *table
    description: What to ship, to whom, and what that is worth. One row per experiment.
    columns:
      - *experiment_id
      - *state
      - {name: primary_metric, data_type: string, description: "The metric that decides: the plan's, or else the input's first or only one. Null if it is not known."}
      - {name: arm, data_type: string, description: "The variant to ship, or else the one that came nearest."}
      - {name: decision, data_type: string, description: "ship, ship_except, do_not_ship, keep_running, no_clear_effect, untrusted or not_analysed."}
      - {name: reason, data_type: string, description: "The decision in words, with its cause and its worth."}
      - {name: except_dimension, data_type: string, description: "For ship_except, the dimension whose harmed segments should not get the change."}
      - {name: except_segments, data_type: string, description: "Those segments, with commas between, and quoted as in a CSV file if they hold a comma or a quote. To join on them, use is_harmed in shrinkage__segments."}
      - {name: broken_guardrails, data_type: string, description: "For do_not_ship, the guardrails that are worse, with commas between."}
      - {name: expected_effect, data_type: *double, description: "What following the decision does to the primary metric, over the test's whole audience, in the units of raw_effect. 0 if nothing ships, and null if the test cannot be read."}
      - {name: expected_low, data_type: *double, description: "The lower end of the range that this effect probably lies in."}
      - {name: expected_high, data_type: *double, description: "The upper end of the range that this effect probably lies in."}
      - {name: yearly_gain, data_type: *double, description: "The change in the metric's total over a year of this test's traffic. It is negative where lower is better. Null for a ratio, and without dates or counts."}
      - {name: yearly_low, data_type: *double, description: "The lower end of the range that this change probably lies in."}
      - {name: yearly_high, data_type: *double, description: "The upper end of the range that this change probably lies in."}
      - {name: is_shrunk, data_type: boolean, description: "True if the winner's curse was taken off the expected effect, which needs 8 tests of the metric."}
      - *scale
      - *better
      - *is_rate
      - *confidence
      - *build_id

  - name: shrinkage__impact
    config: *table
    description: What the shipped arms of finished tests add up to, weighted by their reach, as claimed and after shrinkage. One row per metric.
    columns:
      - *metric
      - {name: shipped, data_type: bigint, description: "How many shipped arms are in the totals."}
      - {name: is_assumed, data_type: boolean, description: "True if the plan does not say what shipped, so each test's best significant arm on this metric is taken to have."}
      - {name: assumed_reach, data_type: bigint, description: "How many of those arms have no reach in the plan, and are taken to reach everyone."}
      - {name: running, data_type: bigint, description: "How many more are not counted because their test is still running."}
      - {name: left_out, data_type: bigint, description: "How many more were shipped from untrusted tests."}
      - {name: unmeasured, data_type: bigint, description: "How many more were shipped with no effect or standard error for this metric, or with an unreadable reach."}
      - {name: raw_total, data_type: *double, description: "The total that the tests claimed. Picking winners inflates it."}
      - {name: shrunk_total, data_type: *double, description: "The total to expect. Use it for reviews and forecasts."}
      - {name: shrunk_low, data_type: *double, description: "The lower end of the range that the true total probably lies in."}
      - {name: shrunk_high, data_type: *double, description: "The upper end of the range that the true total probably lies in."}
      - {name: scale, data_type: string, description: "relative if the totals are compounded lifts, absolute if they are summed effects."}
      - *status
      - *confidence
      - *build_id

  - name: shrinkage__backtest
    config: *table
    description: Each method's estimated error on your own segments. One row per metric and method, when switched on.
    columns:
      - *metric
      - {name: method, data_type: string, description: "A shrinkage method, or raw for none."}
      - {name: error, data_type: *double, description: "The average squared distance of a segment's estimate from the truth."}
      - {name: error_se, data_type: *double, description: "How far chance typically moves this method's gain over raw. Null with only one pool."}
      - {name: error_vs_raw, data_type: *double, description: "The error as a fraction of the raw effects' error. Lower is better. Null if there are too few segments to tell it from noise."}
      - *scale
      - *status
      - *build_id

  - name: shrinkage__priors
    config: *table
    description: What the portfolio method learned about each metric. One row per metric, part and size.
    columns:
      - *metric
      - {name: part, data_type: string, description: "tau for how much a dimension's segments differ, tail for how far single segments break away."}
      - {name: sd, data_type: *double, description: "A typical size of such a difference, in the units of raw_se."}
      - {name: weight, data_type: *double, description: "The share of dimensions (tau) or of segments (tail) with that size. Each part adds up to 1."}
      - *scale
      - *build_id

  - name: shrinkage__tendencies
    config: *table
    description: >
      How each segment has responded in a metric's trusted and finished tests, as the portfolio method learned it.
      One row per metric and segment.
    columns:
      - *metric
      - *dimension
      - *segment
      - {name: tests, data_type: bigint, description: "How many experiments it was learned from."}
      - {name: multiplier, data_type: *double, description: "How many times the topline's effect the segment is expected to get, its baseline included. 1 is like everyone else."}
      - {name: multiplier_se, data_type: *double, description: "How far the multiplier may be off. It is 0 where nothing suggests that the dimension's segments differ in it."}
      - {name: extra_effect, data_type: *double, description: "What it is expected to get on top of that, whatever the topline. In the units of raw_effect."}
      - {name: summary, data_type: string, description: "The same in words, such as: iOS: 1.4 times the topline, from 31 tests."}
      - *scale
      - *build_id

  - name: shrinkage__checks
    config: *table
    description: Everything that was left out or looks wrong, and what to do. One row per finding.
    columns:
      - {name: check_name, data_type: string, description: "The kind of finding."}
      - {name: severity, data_type: string, description: "error fails the build, warn needs a look, and info is for the record."}
      - *experiment_id
      - *metric
      - *arm
      - *dimension
      - *segment
      - {name: affected_rows, data_type: bigint, description: "How many units it concerns, or rows where there are no units."}
      - {name: message, data_type: string, description: "What was found, and what to do about it."}
      - *build_id
