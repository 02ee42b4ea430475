{#
    A cell sums up some observations of one arm of one segment, and cells merge exactly.
    Every metric is a ratio of sums, y over w, and its covariate is x over v. A mean has w = 1 for
    each unit, and a cluster is one observation. co_ab sums the products of deviations from the cell's means.
#}
{% macro cell_columns() %}
    {% set types = {} %}
    {% for name in ['input_name', 'origin'] + segment_keys() + margin_columns() + ['scale', 'better', 'exclusion', 'problem'] %}
        {% do types.update({name: 'text'}) %}
    {% endfor %}
    {# Primary cells hold each row of the input once, so findings count only those.
       A proportion is a rate with no covariate or cluster, and gets the z-test. #}
    {% for name in ['is_control', 'is_rate', 'is_proportion', 'is_primary'] %}
        {% do types.update({name: 'boolean'}) %}
    {% endfor %}
    {% for name in cell_counts() + ['first_seen', 'last_seen', 'sum_y', 'sum_w', 'sum_x', 'sum_v'] %}
        {% do types.update({name: 'double'}) %}
    {% endfor %}
    {% for pair in variable_pairs() %}
        {% do types.update({'co_' ~ pair: 'double'}) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}

{# `enrolled` counts units and `assigned` what was randomised, both before a metric drops any. #}
{% macro cell_counts() %}
    {{ return([
        'enrolled', 'assigned', 'units', 'observations',
        'open_units', 'dropped_units', 'null_units', 'invalid_units', 'repeated_units', 'undated_units',
    ]) }}
{% endmacro %}

{% macro variable_pairs() %}
    {{ return(['yy', 'yw', 'yx', 'yv', 'ww', 'wx', 'wv', 'xx', 'xv', 'vv']) }}
{% endmacro %}

{% macro margin_columns() %}
    {{ return(['margin_1', 'margin_2', 'margin_3']) }}
{% endmacro %}

{#
    The sum of a product over an arm's observations, from its cells. Each factor is w, v or a residual:
    e = y - mean * w, or f = x - covariate_mean * v. Residuals keep the digits that raw squares would lose.
#}
{% macro sum_of_products(left, right) -%}
    {%- set terms = {
        'e': {'y': '', 'w': '-mean * '},
        'f': {'x': '', 'v': '-covariate_mean * '},
        'w': {'w': ''},
        'v': {'v': ''},
    } -%}
    sum(
            sum_{{ left }} * sum_{{ right }} / nullif(observations, 0)
    {%- for a, times_a in terms[left].items() %}
        {%- for b, times_b in terms[right].items() %}
            + {{ times_a }}{{ times_b }}coalesce(co_{{ a ~ b if a ~ b in variable_pairs() else b ~ a }}, 0)
        {%- endfor %}
    {%- endfor %}
        )
{%- endmacro %}

{% macro co_moment(a, b) %}
    {{ return('count(' ~ a ~ ') * ' ~ ('var_pop(' ~ a ~ ')' if a == b else 'covar_pop(' ~ a ~ ', ' ~ b ~ ')')) }}
{% endmacro %}
