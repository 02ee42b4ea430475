{# SQL for a finding's message. Braces hold SQL that gives text, or, after a hash, a count: "{#units} in '{arm}'". #}
{% macro _finding_message(template) %}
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

{# A finding's severity, after `shrinkage__severity` and then the plan's `accept`, whose row is joined as `accepted`. #}
{% macro _chosen_severity(check_name, default, accepted) %}
    {% set cases = ['when ' ~ accepted ~ ".item_key is not null then 'info'"] %}
    {% for check, level in ab_shrinkage._settings().severity.items() %}
        {% do cases.append('when ' ~ check_name ~ " = '" ~ check ~ "' then '" ~ level ~ "'") %}
    {% endfor %}
    {{ return('case ' ~ cases | join(' ') ~ ' else ' ~ default ~ ' end') }}
{% endmacro %}
