{#
    Maps each of a user's names to one that is safe in SQL and still recognisable: 'Net revenue (EUR)' gives
    net_revenue_eur. Callers add a suffix such as __value, so an alias is never a keyword, and it is short enough
    to stay under Postgres's 63 characters with any suffix. `fallback` names what has no Latin letters.
#}
{% macro _sql_aliases(names, fallback) %}
    {% set aliases = {} %}
    {% for name in names if name not in aliases %}
        {% set words = modules.re.findall('[a-z0-9]+', name | lower) | join('_') %}
        {% set starts_with_letter = modules.re.match('[a-z]', words) %}
        {% set stem = modules.re.match('.{1,22}', words if starts_with_letter else fallback ~ '_' ~ words).group().rstrip('_') %}
        {% set found = namespace(alias=stem) %}
        {% for number in range(2, aliases | length + 2) if found.alias in aliases.values() %}
            {% set found.alias = stem ~ '_' ~ number %}
        {% endfor %}
        {% do aliases.update({name: found.alias}) %}
    {% endfor %}
    {{ return(aliases) }}
{% endmacro %}
