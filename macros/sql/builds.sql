{#
    The id of the build that made a row, or null if a partial run joined tables from different builds.
    `sources` are the names of the joined tables, beside `build`. One that has no row to join is no conflict.
#}
{% macro _shared_build_id(sources) %}
    {% set conflicts = [] %}
    {% for source_name in sources %}
        {% do conflicts.append(source_name ~ '.build_id <> build.build_id') %}
    {% endfor %}
    {{ return('case when ' ~ conflicts | join(' or ') ~ ' then null else build.build_id end') }}
{% endmacro %}
