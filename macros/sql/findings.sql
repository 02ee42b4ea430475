{# A finding's severity, after `shrinkage__severity` and then the plan's `accept`, whose row is joined as `accepted`. #}
{% macro _chosen_severity(check_name, default, accepted) %}
    {% set cases = ['when ' ~ accepted ~ ".item_key is not null then 'info'"] %}
    {% for check, level in ab_shrinkage._settings().severity.items() %}
        {% do cases.append('when ' ~ check_name ~ " = '" ~ check ~ "' then '" ~ level ~ "'") %}
    {% endfor %}
    {{ return('case ' ~ cases | join(' ') ~ ' else ' ~ default ~ ' end') }}
{% endmacro %}
