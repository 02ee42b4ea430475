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

{# A number such as +410,000 or -0.88, rounded to a multiple of `step`. Give the names of columns. #}
{% macro _as_signed_text(value, step) -%}
    {%- set size = '(floor(abs(' ~ value ~ ') / ' ~ step ~ ' + 0.5) * ' ~ step ~ ')' -%}
        case when {{ size }} = 0 then '' when {{ value }} > 0 then '+' else '-' end
        || case
            when {{ step }} >= 1 and {{ size }} < 1e15
                then {{ ab_shrinkage._dialect().grouped_digits.format(ab_shrinkage._whole_number(size)) }}
            when {{ step }} >= 1e-9 and {{ size }} < 1e15 then {{ ab_shrinkage._dialect().decimal_text.format(size) }}
        end
{%- endmacro %}
