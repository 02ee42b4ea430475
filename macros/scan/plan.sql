{# Reading the plan, and applying it to the scans. #}

{# The plan's table as text and times, or one blank row if the project has no plan. #}
{% macro _read_plan() %}
    {%- set place, name = 'shrinkage__plan', ab_shrinkage._settings().plan %}
    {%- set table = ab_shrinkage._find_table(place, name) if name else none %}
    select
        {%- for key in ['started_at', 'ended_at', 'measured_until'] %}
        {%- set column = ab_shrinkage._find_column(table, place, key, optional=true) %}
        {{ ab_shrinkage._planned_time(table, column) }} as {{ key }},
        {{ ab_shrinkage._as_label(column) }} as {{ key }}_text,
        {%- endfor %}
        {%- for key in [
            'is_control', 'is_shipped', 'share', 'reach', 'planned_units',
            'dimensions', 'primary_metric', 'guardrails', 'metrics', 'accept',
        ] %}
        {{ ab_shrinkage._as_label(ab_shrinkage._find_column(table, place, key, optional=true)) }} as {{ key }},
        {%- endfor %}
        {{ ab_shrinkage._as_label(ab_shrinkage._find_column(table, place, 'experiment_id')) }} as experiment_id,
        {{ ab_shrinkage._as_label(ab_shrinkage._find_column(table, place, 'arm')) }} as arm
    {%- if table %}
    from {{ table.relation }}
    {%- endif %}
{% endmacro %}

{#
    A seed keeps a date such as 2026/03/02 as text. Engines differ on which text they read, and some fail on the rest.
    A plan has few dates, so they are read here. One that cannot be is null.
#}
{% macro _planned_time(table, column) %}
    {% if column.family in ['date', 'timestamp'] %}
        {{ return(ab_shrinkage._as_finite_time(column)) }}
    {% endif %}
    {% set label, cases = ab_shrinkage._as_label(column), [] %}
    {% if column.type %}
        {% for row in run_query('select distinct ' ~ label ~ ' as typed from ' ~ table.relation ~ ' order by typed') %}
            {% set time = ab_shrinkage._parsed_time(row | first) %}
            {% if time %}
                {% do cases.append('when ' ~ ab_shrinkage._quoted_text(row | first) ~ ' then ' ~ ab_shrinkage._time_literal(time)) %}
            {% endif %}
        {% endfor %}
    {% endif %}
    {{ return('case ' ~ label ~ ' ' ~ cases | join(' ') ~ ' end' if cases else ab_shrinkage._cast_to('time', 'null')) }}
{% endmacro %}

{# One of the plan's models. Without a plan it has no rows, and `unit_rows` need not wait for it. #}
{% macro _select_from_plan(name) %}
    {%- if ab_shrinkage._settings().plan %}
    select * from {{ ref('ab_shrinkage', name) }}
{% else %}
    {{- ab_shrinkage._empty_table({
        'stg_shrinkage__plan_lists': {'experiment_id': 'text', 'item_key': 'text', 'chooses_metric': 'boolean'},
        'stg_shrinkage__phases': {
            'experiment_id': 'text', 'phase': 'bigint', 'arm': 'text', 'lower_arm': 'text', 'phase_started_at': 'time',
            'next_phase_started_at': 'time', 'started_at': 'time', 'ended_at': 'time', 'measured_until': 'time',
        },
    }[name]) }}
    {%- endif %}
{%- endmacro %}

{# The rows of `source`, less those for a metric that the plan does not choose for their experiment. #}
{% macro _keep_chosen_metrics(source, lists) %}
    select scanned.*
    from {{ source }} as scanned
    left join (
        select distinct experiment_id from {{ lists }}
        where chooses_metric
    ) as choosing on scanned.experiment_id = choosing.experiment_id
    left join (
        select distinct
            experiment_id,
            item_key
        from {{ lists }}
        where chooses_metric
    ) as chosen on scanned.experiment_id = chosen.experiment_id and {{ ab_shrinkage._list_key('scanned.metric') }} = chosen.item_key
    where choosing.experiment_id is null or chosen.item_key is not null or scanned.metric is null
{% endmacro %}

{# A name in one of the plan's lists matches in any letter case, and with any spaces. #}
{% macro _list_key(name) %}
    {{ return('replace(lower(' ~ name ~ "), ' ', '')") }}
{% endmacro %}
