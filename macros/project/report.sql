{# Writes the built tables as JSON files, for `ab-shrinkage report`. #}
{% macro _export_report_tables(folder, experiment=none) %}
    {% do ab_shrinkage._reject_mixed_builds() %}
    {% set decisions = ab_shrinkage._built_table('shrinkage__decisions') %}
    {% set is_chosen = 'true' if experiment is none else 'experiment_id = ' ~ ab_shrinkage._quoted_text(experiment) %}
    {% set chosen = run_query('select experiment_id from ' ~ decisions ~ ' where ' ~ is_chosen) | length %}
    {% if experiment is not none and chosen == 0 %}
        {% set listing = 'select experiment_id from ' ~ decisions ~ ' order by experiment_id limit 12' %}
        {% set examples = run_query(listing) | map('first') | join(', ') %}
        {% do ab_shrinkage._reject('There is no experiment', "'" ~ experiment ~ "'. "
            ~ ('The first few are: ' ~ examples ~ '.' if examples else 'The tables hold none: check the var shrinkage__inputs.')) %}
    {% endif %}

    {# A report on a whole programme must stay quick to write and to open. #}
    {% set most_segments = 5000 if chosen > 20 else 50000 %}
    {% set is_whole = 'true' if experiment is none else 'false' %}
    {% set queries = {
        'decisions': ab_shrinkage._select_built('shrinkage__decisions', is_chosen),
        'experiments': ab_shrinkage._select_built('shrinkage__experiments', is_chosen),
        'checks': ab_shrinkage._select_built('shrinkage__checks', is_chosen),
        'stakes': ab_shrinkage._select_built('int_shrinkage__stakes', is_chosen),
        'controls': ab_shrinkage._select_built('int_shrinkage__controls', is_chosen ~ ' and is_control'),
        'impact': ab_shrinkage._select_built('shrinkage__impact', is_whole),
        'backtest': ab_shrinkage._select_built('shrinkage__backtest', is_whole),
        'build': ab_shrinkage._select_built('int_shrinkage__build', 'true'),
        'pools': ab_shrinkage._select_report_pools(is_chosen, most_segments),
        'segments': ab_shrinkage._select_report_segments(is_chosen, most_segments),
        'mismatches': ab_shrinkage._select_report_mismatches(is_chosen),
    } %}
    {% for name, query in queries.items() %}
        {% do run_query(query).to_json(folder ~ '/' ~ name ~ '.json') %}
    {% endfor %}
{% endmacro %}

{% macro _select_built(name, condition) %}
    select * from {{ ab_shrinkage._built_table(name) }} where {{ condition }}
{% endmacro %}

{# A killed or partial run leaves some tables new and others old. #}
{% macro _reject_mixed_builds() %}
    {% set checks = ab_shrinkage._built_table('shrinkage__checks') %}
    {% set query %}
        with latest as (select build_id from {{ ab_shrinkage._built_table('int_shrinkage__build') }})
        {% for name in ['raw_effects', 'experiments', 'pools', 'segments', 'decisions', 'impact', 'backtest', 'checks'] %}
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
