{#
    The metric types. No other file knows one by its name.

    Every metric is a ratio of two sums over units: of each unit's `value`, and of its `per`, which is 1 unless the
    type has a denominator. Covariates, caps, clusters and every later model work on those two alone.

    is_rate          The value is 0 or 1, and null is 0. Such a metric takes no `missing` or `cap`, every event
                     counts as 1, and effects are shown in percentage points.
    has_denominator  The metric takes `per` and `covariate_per`.
    over_events      For exposures, the aggregate that turns a unit's events into its value, and likewise into its
                     per and its covariate. {0} is one event's amount, or null outside the window. A unit with no events has 0.
#}
{% macro _metric_types() %}
    {{ return({
        'conversion': {'is_rate': true, 'has_denominator': false, 'over_events': 'max({0})'},
        'mean': {'is_rate': false, 'has_denominator': false, 'over_events': 'sum({0})'},
        'ratio': {'is_rate': false, 'has_denominator': true, 'over_events': 'sum({0})'},
    }) }}
{% endmacro %}
