{# One finding's select list. `keys` lists the key columns that apply to it. #}
{% macro finding(check_name, severity, keys, affected_rows, message) -%}
    {%- set values = {'check_name': check_name, 'severity': severity, 'affected_rows': 'round(' ~ affected_rows ~ ')', 'message': message} -%}
    {%- set types = {'check_name': 'text', 'severity': 'text'} -%}
    {%- for key in segment_keys() -%}
        {%- do types.update({key: 'text'}) -%}
        {%- do values.update({key: 'nullif(' ~ key ~ ", '')"}) if key in keys -%}
    {%- endfor -%}
    {{ typed_columns(dict(types, affected_rows='bigint', message='text'), values) }}
{%- endmacro %}

{# SQL for a message. Braces hold SQL that gives text, or, after a hash, a count. #}
{% macro sentence(template) %}
    {% set pieces = [] %}
    {% for piece in modules.re.split('[{}]', template.split() | join(' ')) %}
        {% if loop.index is odd %}
            {% do pieces.append(text(piece)) if piece %}
        {% else %}
            {% do pieces.append(typed(whole_number(piece[1:]), 'text') if piece[0] == '#' else 'coalesce(' ~ piece ~ ", '(null)')") %}
        {% endif %}
    {% endfor %}
    {{ return(pieces | join(' || ')) }}
{% endmacro %}

{# A failing data test gives only a count, so the messages are printed as their table is built. #}
{% macro print_findings() %}
    {% if execute and flags.WHICH in ['run', 'build'] %}
        {% set found = run_query(
            'select severity, check_name, message from ' ~ this ~ " where severity <> 'info' order by 1, 2, 3 limit 11"
        ) %}
        {% for severity, check_name, message in found %}
            {% do log('ab_shrinkage: ' ~ ('More are in ' ~ this.identifier ~ '.' if loop.index > 10
                else '[' ~ severity ~ '] ' ~ check_name ~ ': ' ~ message), info=true) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
