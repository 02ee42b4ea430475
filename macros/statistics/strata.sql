{#
    What a cell's own means add to a sum of the products of two variables, in int_shrinkage__arms. Those of its
    stratum who are outside the segment have zeros, and so are as far from the stratum's means as those are from zero.
#}
{% macro _between_cells(one, other) %}
    {{ return('inside_segment * {0}_offset * {1}_offset + outside_segment * stratum_{0} * stratum_{1}'.format(one, other)) }}
{% endmacro %}
