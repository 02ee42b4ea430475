{# Writes the built tables as JSON files, for `ab-shrinkage report`. #}
{% macro export_report_tables(folder, experiment=none) %}
    {% for name in ['experiments', 'pools', 'segments', 'checks', 'impact', 'backtest'] %}
        {% set node = graph.nodes.get('model.ab_shrinkage.shrinkage__' ~ name) %}
        {% set relation = adapter.get_relation(node.database, node.schema, node.alias) if node %}
        {% if not node %}
            {% do reject('has no results', 'on the ' ~ target.type ~ ' adapter. `dbt build` says what to change.') %}
        {% elif not relation %}
            {% do reject(node.alias, "is not built on target '" ~ target.name ~ "'. Run `dbt build` first.") %}
        {% endif %}
        {% set only = ' where experiment_id = ' ~ text(experiment) if experiment is not none and loop.index <= 4 else '' %}
        {% set rows = run_query('select * from ' ~ relation ~ only) %}
        {% if loop.first and only and not rows.rows %}
            {% set known = run_query('select distinct experiment_id from ' ~ relation ~ ' order by 1 limit 12') %}
            {% do reject('has no experiment', "'" ~ experiment ~ "'. It has, among others: " ~ known.columns[0] | join(', ') ~ '.') %}
        {% endif %}
        {% do rows.to_json(folder ~ '/' ~ name ~ '.json') %}
    {% endfor %}
    {% do run_query('select confidence, method from ' ~ ref('ab_shrinkage', 'stg_shrinkage__settings')).to_json(folder ~ '/settings.json') %}
{% endmacro %}
