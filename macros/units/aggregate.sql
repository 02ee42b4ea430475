{# From `measured` to `totals`, by each dimension in turn. Labels are tidied afterwards, on few rows. #}
{% macro aggregate_units(input) -%}
{#- Keys are few and plain: a constant costs time, and Postgres takes a case on an id to have a value per id. -#}
{%- set keys, derived = ['arm'], {} -%}
{%- do keys.append('experiment_id') if input.experiment else derived.update(experiment_id=typed(text(input.name), 'text')) -%}
{%- if input.at or input.cluster -%}
    {%- do keys.extend(['exclusion', 'cluster_id'] if input.cluster else ['exclusion']) -%}
{%- else -%}
    {%- do keys.append('has_no_id') if input.unit -%}
    {%- do derived.update(exclusion=typed("case when has_no_id then 'null_ids' end" if input.unit else 'null', 'text')) -%}
{%- endif -%}
{%- set groupings = [] -%}
{%- for dimension in input.dimensions -%}
    {%- do groupings.append(dimension.parts | map(attribute='alias') | list) -%}
{%- endfor -%}
{%- set all_columns = groupings | sum(start=[]) -%}
{%- set aggregates -%}
        count(*) as enrolled
        {%- if input.at %},
        min(exposed_at) as first_seen,
        max(last_seen) as last_seen
        {%- elif input.marks_repeats %},
        sum(repeat_share) as repeated_units
        {%- endif %}
        {%- for metric in input.metrics %}
            {%- set n = loop.index %}
            {%- for name, sql in metric_aggregates(input, metric, n).items() %},
        {{ sql }} as {{ name }}_{{ n }}
            {%- endfor %}
        {%- endfor %}
        {%- for name, sql in derived.items() %},
        {{ sql }} as {{ name }}
        {%- endfor %}
{%- endset -%}
totals as {{ dialect().computed_once }} (
{%- if groupings | length > 1 and dialect().uses_grouping_sets %}
    select
        {{ (keys + all_columns) | join(', ') }},
        case {% for columns in groupings %}when grouping({{ columns[0] }}) = 0 then {{ loop.index }} {% endfor %}end as grouping_number,
        {{ aggregates }}
    from measured
    group by grouping sets (
        {%- for columns in groupings %}
        ({{ (keys + columns) | join(', ') }}){{ ',' if not loop.last }}
        {%- endfor %}
    )
{%- else %}
    {%- for columns in groupings or [[]] %}
    {{ 'union all ' if not loop.first }}select
        {{ keys | join(', ') }},
        {%- for column in all_columns %}
        {#- A null of the column's own type. #}
        {{ column if column in columns else '(select ' ~ column ~ ' from measured where false) as ' ~ column }},
        {%- endfor %}
        {{ loop.index }} as grouping_number,
        {{ aggregates }}
    from measured
    group by {{ (keys + columns) | join(', ') }}
    {%- endfor %}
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
            else co_moment(a, b)
        }) %}
    {% endfor %}
    {% if not is_filled(metric, 'y') %}
        {% do aggregates.update({'dropped_units' if metric.missing == 'drop' else 'null_units': count_where('is_null_' ~ n)}) %}
    {% endif %}
    {% if input.at %}
        {% do aggregates.update(open_units=count_where('is_open_' ~ n), undated_units=count_where('undated_' ~ n ~ ' > 0')) %}
    {% endif %}
    {{ return(aggregates) }}
{% endmacro %}
