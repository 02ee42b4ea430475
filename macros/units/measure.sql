{# From `unit_rows` to `measured`: why a unit is left out, and its values, which are null where it is not measured. #}
{% macro measure_units(input) -%}
{%- set arm = label(dict(input.arm_column, sql='arm')) -%}
{%- set by_cluster = '(lower(' ~ arm ~ ')) over (partition by experiment_id, cluster_id)' -%}
{%- set capped = input.metrics | selectattr('cap') | list -%}
judged as (
    select
        experiment_id,
        arm,
        has_no_id,
        case
            when has_no_id{{ ' or cluster_id is null' if input.cluster }} then 'null_ids'
            when is_not_yet_exposed then 'not_yet_exposed'
            when in_several_arms{{ ' or min' ~ by_cluster ~ ' <> max' ~ by_cluster if input.cluster }} then 'several_arms'
        end as exclusion
        {%- for column in (['cluster_id'] if input.cluster else [])
            + (['exposed_at', 'last_seen'] if input.at else ['repeat_share'] if input.marks_repeats else [])
            + dimension_parts(input) | map(attribute='alias') | list %},
        {{ column }}
        {%- endfor %}
        {%- for metric in input.metrics %}
            {%- set n, variables = loop.index, metric_variables(metric) %}
            {%- set value, usable = {}, ['not is_open_' ~ n] if input.at else [] %}
            {%- for variable in variables %}
                {%- do value.update({variable: 'coalesce(' ~ variable ~ '_' ~ n ~ ', 0)' if is_filled(metric, variable) else variable ~ '_' ~ n}) %}
                {%- do usable.append(
                    value.y ~ ' in (0, 1)' if variable == 'y' and metric.type == 'conversion' else is_finite(value[variable])
                ) %}
            {%- endfor %}
            {%- for variable in variables %},
        case when {{ usable | join(' and ') }} then {{ value[variable] }} end as {{ variable }}_{{ n }}
            {%- endfor %}
            {%- if not is_filled(metric, 'y') %},
        {{ 'not is_open_' ~ n ~ ' and ' if input.at }}({% for variable in 'yw' if variable in value %}{{ ' or ' if not loop.first }}{{ dialect().without_nan.format(value[variable]) }} is null{% endfor %}) as is_null_{{ n }}
            {%- endif %}
            {%- if input.at %},
        is_open_{{ n }},
        undated_{{ n }}
            {%- endif %}
        {%- endfor %}
    from unit_rows
),
{% if capped %}
{%- set engine = dialect() %}
caps as (
    select {{ 'distinct' if engine.quantile_is_window }}
        experiment_id
        {%- for metric in input.metrics %}{% if metric.cap %},
        {{ engine.quantile.format('nullif(y_' ~ loop.index ~ ', 0)', metric.cap) }}
        {{- ' over (partition by experiment_id)' if engine.quantile_is_window }} as cap_{{ loop.index }}
        {%- endif %}{% endfor %}
    from judged
    where exclusion is null and {{ arm }} is not null
    {{ 'group by experiment_id' if not engine.quantile_is_window }}
),
{% endif %}
measured as {{ dialect().computed_per_use if not (input.at or input.cluster or capped) }} (
    select
        judged.*
        {%- for metric in input.metrics %}{% if metric.cap %},
        case when y_{{ loop.index }} > cap_{{ loop.index }} and y_{{ loop.index }} <> 0 then cap_{{ loop.index }} else y_{{ loop.index }} end as capped_{{ loop.index }}
        {%- endif %}{% endfor %}
    from judged
    {%- if capped %}
    left join caps on judged.experiment_id = caps.experiment_id
    {%- endif %}
)
{%- endmacro %}

{# Whether null means zero. It does for a covariate, in both arms alike. #}
{% macro is_filled(metric, variable) %}
    {{ return(variable in 'xv' or metric.type == 'conversion' or metric.missing == 'zero') }}
{% endmacro %}
