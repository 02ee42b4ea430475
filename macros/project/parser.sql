{#
    Two things that dbt gives a package no way to ask for. Both reach the state of dbt Core's parser through `ref`,
    which dbt does not document, so they stay in this file. tests/python/test_in_a_project.py guards them.
#}

{#
    A project-wide `+materialized` beats all that a package sets, and a Python model cannot be a view.
    This adds, in memory, what the user would have to write: `models: ab_shrinkage: +materialized: table`.
#}
{% macro _keep_tables_under_project_default() %}
    {% set root_models = builtins.ref.config.models %}
    {% if root_models is mapping and (root_models.get('+materialized') or root_models.get('materialized')) %}
        {% do root_models.update({'ab_shrinkage': dict({'+materialized': 'table'}, **(root_models.get('ab_shrinkage') or {}))}) %}
    {% endif %}
{% endmacro %}

{#
    ref(name) finds a model of any package, but while parsing it warns if that is the root project, which fails
    --warn-error. ref(project_name, name) never warns, and finds only the root project's. So look at who has the file.
#}
{% macro _ref_in_any_package(name) %}
    {% set files = none if execute else builtins.ref.manifest.files %}
    {% if files is mapping %}
        {% set has_the_name = '^.*[/\\\\]' ~ modules.re.escape(name) ~ '(?:_v\\d+)?[.](?:sql|py|csv)$' %}
        {% set packages = [] %}
        {% for path in modules.re.findall(has_the_name, files | join('\n'), modules.re.MULTILINE)
            if files[path].parse_file_type in ['model', 'seed', 'snapshot'] %}
            {% do packages.append(files[path].project_name) %}
        {% endfor %}
        {% if project_name in packages or not packages %}
            {{ return(ref(project_name, name)) }}
        {% endif %}
    {% endif %}
    {{ return(ref(name)) }}
{% endmacro %}
