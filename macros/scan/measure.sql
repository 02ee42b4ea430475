{# Each unit's variables, which are all null for a metric that cannot measure it. #}
{% macro _measure_units(input, source) %}
    select
        {%- for metric in input.metrics %}
        {%- set is_closed = ['not ' ~ metric.alias ~ '__is_open', 'not ' ~ metric.alias ~ '__is_cut'] if metric.window_days else [] %}
        {%- set filled, validities, null_tests = {}, [], [] %}
        {%- for variable in metric.variables.values() %}
            {%- set value = 'coalesce(' ~ variable.raw ~ ', 0)' if variable.null_is_zero else variable.raw %}
            {%- do filled.update({variable.name: value}) %}
            {%- do validities.append(value ~ ' in (0, 1)' if variable.is_binary else ab_shrinkage._is_finite(value)) %}
            {%- if not variable.null_is_zero %}
                {%- do null_tests.append(ab_shrinkage._dialect().without_nan.format(value) ~ ' is null') %}
            {%- endif %}
        {%- endfor %}
        {%- for variable in metric.variables.values() %}
        case
            when {{ (is_closed + validities) | join(' and ') }}
                then {{ filled[variable.name] }}
        end as {{ variable.checked }},
        {%- endfor %}
        {%- if metric.can_be_null %}
        {{ (is_closed + ['(' ~ null_tests | join(' or ') ~ ')']) | join(' and ') }} as {{ metric.alias }}__is_null,
        {%- endif %}
        {%- if metric.window_days %}
        {{ metric.alias }}__is_open,
        {{ metric.alias }}__is_cut,
        {%- endif %}
        {%- if metric.at %}
        {{ metric.alias }}__undated_events,
        {{ metric.alias }}__joined_events,
        {%- endif %}
        {%- endfor %}
        {%- for column in input.unit_columns %}
        {{ column }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ source }}
{% endmacro %}

{# One row per experiment. A cap is a quantile of the non-zero values of its analysed units, over all arms. #}
{% macro _find_caps(input, source) %}
    {%- set engine = ab_shrinkage._dialect() %}
    select{{ ' distinct' if engine.quantile_is_window }}
        {%- for metric in input.metrics if metric.cap %}
        {{ engine.quantile.format('nullif(' ~ metric.variables.value.checked ~ ', 0)', metric.cap) }}
        {{- ' over (partition by experiment_id)' if engine.quantile_is_window }} as {{ metric.alias }}__cap,
        {%- endfor %}
        experiment_id
    from {{ source }}
    where
        {{ ab_shrinkage._exclusion_reason(input) }} is null
    {%- if not engine.quantile_is_window %}
    group by experiment_id
    {%- endif %}
{% endmacro %}

{# A ratio's denominator is scaled down with its value, so the unit keeps its own ratio and only counts for less. #}
{% macro _apply_caps(input, source, caps) %}
    select
        {%- for metric in input.metrics if metric.cap %}
        {%- set value, per, cap = metric.variables.value, metric.variables.get('per'), metric.alias ~ '__cap' %}
        {%- set is_capped = value.checked ~ ' > ' ~ cap ~ ' and ' ~ (cap ~ ' > 0' if per else value.checked ~ ' <> 0') %}
        case when {{ is_capped }} then {{ cap }} else {{ value.checked }} end as {{ value.counted }},
        {%- if per %}
        {{ per.checked }} * case when {{ is_capped }} then {{ cap }} / {{ value.checked }} else 1 end as {{ per.counted }},
        {%- endif %}
        {%- endfor %}
        units.*
    from {{ source }} as units
    left join {{ caps }} as caps on units.experiment_id = caps.experiment_id
{% endmacro %}

{# Why a unit is left out of every metric, or null. It reads only what the totals are grouped by. #}
{% macro _exclusion_reason(input) -%}
        case
            {%- if input.experiment %}
            when experiment_id is null then 'null_ids'
            {%- endif %}
            when {{ ab_shrinkage._as_label(input.counted_arm) }} is null then 'null_ids'
            {%- for flag, reason in input.exclusions.items() %}
            when {{ flag }} then '{{ reason }}'
            {%- endfor %}
        end
{%- endmacro %}
