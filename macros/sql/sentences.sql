{# SQL for a sentence. Braces hold SQL that gives text, or, after a hash, a count: "{#units} in '{arm}'". #}
{% macro _sentence(template) %}
    {% set engine = ab_shrinkage._dialect() %}
    {% set pieces = [] %}
    {% for words, count_mark, sql in modules.re.findall('([^{]*)(?:[{](#?)([^}]*)[}])?', template.split() | join(' ')) %}
        {% if words %}
            {% do pieces.append(ab_shrinkage._quoted_text(words)) %}
        {% endif %}
        {% if count_mark %}
            {% do pieces.append('cast(cast(round(' ~ sql ~ ') as ' ~ engine.types.bigint ~ ') as ' ~ engine.types.text ~ ')') %}
        {% elif sql %}
            {% do pieces.append('coalesce(' ~ sql ~ ", '(null)')") %}
        {% endif %}
    {% endfor %}
    {{ return(pieces | join('\n    || ')) }}
{% endmacro %}

{# A number such as +410,000 or -0.80, rounded to `step`, a power of ten. Give columns' names. Null past 15 digits. #}
{% macro _as_signed_text(value, step) -%}
    {%- set steps = 'floor(abs(' ~ value ~ ') / ' ~ step ~ ' + 0.5)' -%}
    {%- set steps_in_one = 'round(1 / ' ~ step ~ ')' -%}
    {%- set whole = 'floor(' ~ steps ~ ' / ' ~ steps_in_one ~ ')' -%}
    {%- set grouped = ab_shrinkage._dialect().grouped_digits -%}
    {#- A 1 is put before the decimals to keep their leading zeros, and then cut off. -#}
    {%- set decimals = ab_shrinkage._whole_number(steps ~ ' - (' ~ whole ~ ' - 1) * ' ~ steps_in_one) -%}
        case when {{ steps }} = 0 then '' when {{ value }} > 0 then '+' else '-' end
        || case
            when {{ step }} < 1e-15 or {{ steps }} * greatest({{ step }}, 1) >= 1e15 then null
            when {{ step }} > 0.5 then {{ grouped.format(ab_shrinkage._whole_number(steps ~ ' * ' ~ step)) }}
            else
                {{ grouped.format(ab_shrinkage._whole_number(whole)) }}
                || '.' || substr({{ ab_shrinkage._cast_to('text', decimals) }}, 2)
        end
{%- endmacro %}

{# Text for a list that commas divide. As in a CSV file, text with a comma or a quote of its own is quoted. #}
{% macro _as_list_item(text) -%}
    case when {{ text }} like '%,%' or {{ text }} like '%"%' then '"' || replace({{ text }}, '"', '""') || '"' else {{ text }} end
{%- endmacro %}
