{# One row per unit with events, for all the metrics of one event table, which is read once. #}
{% macro events_by_unit(name, metrics, input, unit) -%}
{%- set table = find_table(metrics[0].place ~ '.table', metrics[0].table) -%}
{%- set keys = [] -%}
{%- for metric in metrics -%}
    {%- do metric.update(key=find_column(table, metric.place ~ '.unit', metric.unit or input.unit)) -%}
    {%- do keys.append(metric.key) if metric.key not in keys -%}
{%- endfor -%}
{%- set key_texts = [] -%}
{%- for key in keys %}{% do key_texts.append(id_text(key.sql, key)) %}{% endfor -%}
{{ name }}_rows as (
    select
        {{ keys[0].sql if keys | length == 1 else pick('shrinkage_role', key_texts) }} as unit_id
        {%- for metric in metrics %},
        {{ micros(find_column(table, metric.place ~ '.at', metric.at, 'time')) }} as at_{{ metric.number }},
        {% if keys | length > 1 %}shrinkage_role = {{ keys.index(metric.key) + 1 }} and {% endif -%}
        {{ '(\n' ~ metric.where ~ '\n)' if metric.where else 'true' }} as counts_{{ metric.number }}
            {%- for key in ['column', 'per'] if metric[key] %},
        {{ number(find_column(table, metric.place ~ '.' ~ key, metric[key], 'number')) }} as {{ key }}_{{ metric.number }}
            {%- endfor %}
        {%- endfor %}
    from {{ table.relation }}
    {%- if keys | length > 1 %}
    -- An event has a row for each column that names a unit, such as its buyer and its seller.
    cross join (
        {%- for _ in keys %}{{ ' union all ' if not loop.first }}select {{ loop.index }} as shrinkage_role{% endfor -%}
    ) as shrinkage_roles
    {%- endif %}
),

{{ name }} as (
    select
        entered.experiment_id,
        entered.unit_id
        {%- for metric in metrics %}
            {%- set n = metric.number %}
            {%- set delay = metric.delay_days or 0 %}
            {%- set in_window = event_between(
                n,
                'exposed_at + ' ~ days_in_micros(delay),
                'exposed_at + ' ~ days_in_micros(delay + metric.window_days) if metric.window_days else input.as_of,
            ) %}
            {%- set amounts = {'column': 'column_' ~ n if metric.column else 1, 'per': 'per_' ~ n if metric.per else 1} %}
            {%- for variable in metric_variables(metric) %},
        {{ typed(
            ('max' if metric.type == 'conversion' else 'sum') ~ '(case when '
            ~ (in_window if variable in 'yw' else event_between(n, 'exposed_at - ' ~ days_in_micros(metric.covariate_days), 'exposed_at'))
            ~ ' then ' ~ amounts['column' if variable in 'yx' else 'per'] ~ ' end)',
            'double',
        ) }} as {{ variable }}_{{ n }}
            {%- endfor %},
        {{ count_where(in_window ~ ' and ' ~ amounts.column ~ ' + ' ~ amounts.per ~ ' is null') if metric.column or metric.per else 0 }} as nulls_{{ n }},
        {{ count_where('counts_' ~ n ~ ' and at_' ~ n ~ ' is null') }} as undated_{{ n }}
        {%- endfor %}
    from entered
    inner join {{ name }}_rows as events
        on {{ same_id('entered.unit_id', unit, 'events.unit_id', keys[0] if keys | length == 1 else {'kind': 'text'}) }}
    group by entered.experiment_id, entered.unit_id
)
{%- endmacro %}

{% macro event_between(metric_number, start, end) -%}
    counts_{{ metric_number }} and at_{{ metric_number }} >= {{ start }} and at_{{ metric_number }} < {{ end }}
{%- endmacro %}
