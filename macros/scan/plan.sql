{# The plan's table as text and day numbers, or one blank row if the project has no plan. #}
{% macro _read_plan() %}
    {%- set place, name = 'shrinkage__plan', ab_shrinkage._settings().plan %}
    {%- set table = ab_shrinkage._find_table(place, name) if name else none %}
    select
        {%- for column in ['experiment_id', 'arm'] %}
        {{ ab_shrinkage._as_label(ab_shrinkage._find_column(table, place, column)) }} as {{ column }},
        {%- endfor %}
        {%- for column in ['is_control', 'is_shipped', 'share', 'dimensions'] %}
        {{ ab_shrinkage._as_label(ab_shrinkage._find_column(table, place, column, optional=true)) }} as {{ column }},
        {%- endfor %}
        {%- for column, alias in {'started_at': 'start_day', 'ended_at': 'end_day'}.items() %}
        {%- set time = ab_shrinkage._as_utc_time(ab_shrinkage._find_column(table, place, column, 'time', optional=true)) %}
        {{ ab_shrinkage._day_number(time) }} as {{ alias }}{{ ',' if not loop.last }}
        {%- endfor %}
    {%- if table %}
    from {{ table.relation }}
    {%- endif %}
{% endmacro %}
