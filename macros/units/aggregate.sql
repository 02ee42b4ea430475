{# From `measured` to `totals`, in the one pass over the units. Labels are tidied afterwards, on few rows. #}
{% macro aggregate_units(input) -%}
{%- set engine = dialect() -%}
{%- set keys = ['experiment_id', 'arm', 'exclusion'] + (['cluster_id'] if input.cluster else []) -%}
{%- set groupings = [] -%}
{%- for dimensions in input.dimensions | batch(engine.dimensions_per_grouping) -%}
    {%- do groupings.append(dimension_parts({'dimensions': dimensions}) | map(attribute='alias') | list) -%}
    {%- for dimension in dimensions %}{% do dimension.update(grouping=groupings | length) %}{% endfor -%}
{%- endfor -%}
totals as (
    select
        {%- for column in keys + groupings | sum(start=[]) %}
        {{ column }},
        {%- endfor %}
        {% if groupings | length > 1 -%}
        case {% for columns in groupings %}when grouping({{ columns[0] }}) = 0 then {{ loop.index }} {% endfor %}end
        {%- else %}1{% endif %} as grouping_number,
        count(*) as enrolled
        {%- if input.at %},
        min(exposed_at) as first_seen,
        max(last_seen) as last_seen
        {%- elif input.unit %},
        sum(repeat_share) as repeated_units
        {%- endif %}
        {%- for metric in input.metrics %}
            {%- set n = loop.index %}
            {%- for name, sql in metric_aggregates(input, metric, n).items() %},
        {{ sql }} as {{ name }}_{{ n }}
            {%- endfor %}
        {%- endfor %}
    from measured
    {%- if groupings | length > 1 %}
    group by grouping sets (
        {%- for columns in groupings %}
        ({{ (keys + columns) | join(', ') }}){{ ',' if not loop.last }}
        {%- endfor %}
    )
    {%- else %}
    group by {{ (keys + groupings | sum(start=[])) | join(', ') }}
    {%- endif %}
)
{%- endmacro %}

{# The aggregates of metric `n`, by the cell column that each one fills. #}
{% macro metric_aggregates(input, metric, n) %}
    {% set columns = {} %}
    {% for variable in metric_variables(metric) %}
        {% do columns.update({variable: ('capped' if variable == 'y' and metric.cap else variable) ~ '_' ~ n}) %}
    {% endfor %}
    {% set units = 'count(' ~ columns.y ~ ')' %}
    {% set aggregates = {'units': units} %}
    {% for variable, column in columns.items() %}
        {% set is_binary = variable == 'y' and metric.type == 'conversion' %}
        {% do aggregates.update({'sum_' ~ variable: ('sum({0})' if is_binary else dialect().exact_sum).format(column)}) %}
    {% endfor %}
    {% for pair in variable_pairs() if pair[0] in columns and pair[1] in columns and not input.cluster %}
        {% set a, b = columns[pair[0]], columns[pair[1]] %}
        {% do aggregates.update({'co_' ~ pair:
            'sum(' ~ a ~ ') * (1 - sum(' ~ a ~ ') / nullif(' ~ units ~ ', 0))' if pair == 'yy' and metric.type == 'conversion'
            else units ~ ' * var_pop(' ~ a ~ ')' if a == b
            else units ~ ' * covar_pop(' ~ a ~ ', ' ~ b ~ ')'
        }) %}
    {% endfor %}
    {% if may_be_null(metric) %}
        {% do aggregates.update({'dropped_units' if metric.missing == 'drop' else 'null_units': count_where('is_null_' ~ n)}) %}
    {% endif %}
    {% if input.at %}
        {% do aggregates.update(open_units=count_where('is_open_' ~ n), undated_units=count_where('undated_' ~ n ~ ' > 0')) %}
    {% endif %}
    {{ return(aggregates) }}
{% endmacro %}
