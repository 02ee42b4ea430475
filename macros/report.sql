{# Writes the built tables as JSON files, for `ab-shrinkage report`. #}
{% macro export_report_tables(folder, experiment=none) %}
    {% set only = '' if experiment is none else ' where experiment_id = ' ~ text(experiment) %}
    {% if only %}
        {% set listing = 'select distinct experiment_id from ' ~ built_table('shrinkage__raw_effects') %}
        {% if run_query(listing ~ only) | length == 0 %}
            {% do reject('There is no experiment', "'" ~ experiment ~ "'. The first few are: "
                ~ run_query(listing ~ ' order by 1 limit 12').columns[0] | join(', ') ~ '.') %}
        {% endif %}
    {% endif %}
    {% for name, filter in {'experiments': only, 'pools': only, 'segments': only, 'checks': only, 'impact': '', 'backtest': ''}.items() %}
        {% do run_query('select * from ' ~ built_table('shrinkage__' ~ name) ~ filter).to_json(folder ~ '/' ~ name ~ '.json') %}
    {% endfor %}
    {% do run_query('select * from ' ~ built_table('stg_shrinkage__settings')).to_json(folder ~ '/settings.json') %}
{% endmacro %}

{% macro built_table(name) %}
    {% set node = graph.nodes.get('model.ab_shrinkage.' ~ name) %}
    {% if not node %}
        {% do reject(name, 'is off on the ' ~ target.type ~ ' adapter. `dbt build` says what to change.') %}
    {% endif %}
    {{ return(adapter.get_relation(node.database, node.schema, node.alias)
        or reject(name, "is not built on target '" ~ target.name ~ "'. Run `dbt build` first.")) }}
{% endmacro %}
