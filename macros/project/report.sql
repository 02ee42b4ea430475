{# Writes the built tables as JSON files, for `ab-shrinkage report`. #}
{% macro _export_report_tables(folder, experiment=none) %}
    {% do ab_shrinkage._reject_mixed_builds() %}
    {% set of_experiment = '' if experiment is none else ' where experiment_id = ' ~ ab_shrinkage._quoted_text(experiment) %}
    {% if of_experiment %}
        {% set listing = 'select distinct experiment_id from ' ~ ab_shrinkage._built_table('shrinkage__raw_effects') %}
        {% if run_query(listing ~ of_experiment) | length == 0 %}
            {% set examples = run_query(listing ~ ' order by experiment_id limit 12') | map('first') | join(', ') %}
            {% do ab_shrinkage._reject('There is no experiment', "'" ~ experiment ~ "'. "
                ~ ('The first few are: ' ~ examples ~ '.' if examples else 'The tables hold none: check the var shrinkage__inputs.')) %}
        {% endif %}
    {% endif %}
    {% for name in ['experiments', 'pools', 'segments', 'checks', 'impact', 'backtest'] %}
        {% set query = 'select * from ' ~ ab_shrinkage._built_table('shrinkage__' ~ name) %}
        {% do run_query(query if name in ['impact', 'backtest'] else query ~ of_experiment).to_json(folder ~ '/' ~ name ~ '.json') %}
    {% endfor %}
    {% do run_query('select * from ' ~ ab_shrinkage._built_table('int_shrinkage__build')).to_json(folder ~ '/build.json') %}
{% endmacro %}

{# A killed or partial run leaves some tables new and others old. #}
{% macro _reject_mixed_builds() %}
    {% set checks = ab_shrinkage._built_table('shrinkage__checks') %}
    {% set query %}
        with latest as (select build_id from {{ ab_shrinkage._built_table('int_shrinkage__build') }})
        {% for name in ['raw_effects', 'experiments', 'pools', 'segments', 'impact', 'backtest', 'checks'] %}
        select distinct 'shrinkage__{{ name }}' as table_name
        from {{ ab_shrinkage._built_table('shrinkage__' ~ name) }} as built
        cross join latest
        where built.build_id is null or built.build_id <> latest.build_id
        union all
        {% endfor %}
        -- An empty table has no row to name its build, and an old one must not hide new findings.
        select distinct 'shrinkage__checks' as table_name
        from {{ ab_shrinkage._built_table('int_shrinkage__findings') }}
        where not exists (select 1 from {{ checks }})
    {% endset %}
    {% set stale = run_query(query) | map('first') | sort %}
    {% if stale %}
        {% do ab_shrinkage._reject('The tables are from different builds,', 'as after a killed or partial run. Out of date: '
            ~ stale | join(', ') ~ '. Run `dbt build --select ab_shrinkage`, and then this again.') %}
    {% endif %}
{% endmacro %}

{% macro _built_table(name) %}
    {% set node = graph.nodes.get('model.ab_shrinkage.' ~ name) %}
    {% if not node %}
        {% do ab_shrinkage._reject(name, 'is disabled in this project. Enable it, and run `dbt build`.') %}
    {% endif %}
    {{ return(adapter.get_relation(node.database, node.schema, node.alias)
        or ab_shrinkage._reject(name, "is not built on target '" ~ target.name ~ "'. Run `dbt build` first.")) }}
{% endmacro %}
