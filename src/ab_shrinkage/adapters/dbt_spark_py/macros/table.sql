{# dbt-spark drops the old table before it builds the new one. This builds first, and then swaps. #}
{% materialization table, adapter='spark_py', supported_languages=['sql', 'python'] %}
    {% set target_relation = this.incorporate(type='table') %}
    {% set existing = load_cached_relation(this) %}
    {% set replaces_itself = config.get('file_format') in ['delta', 'iceberg'] %}
    {# A table at a fixed location cannot have a twin. #}
    {% set swaps = not replaces_itself and not config.get('location_root') %}
    {% set prefix = this.identifier ~ '__dbt_' %}
    {# Names differ by run, because a killed write leaves a folder that blocks its name. #}
    {% set staged = target_relation.incorporate(path={'identifier': prefix ~ 'tmp_' ~ invocation_id[:8]}) %}

    {{ run_hooks(pre_hooks) }}

    {% set query = adapter.stage_python_model(compiled_code) if model.language == 'python' else compiled_code %}
    {% if config.persist_column_docs() and not replaces_itself %}
        {# A view's comments carry over to the table, with no statement per column. #}
        {% do run_query('create or replace temporary view ' ~ staged.identifier ~ ' ('
            ~ get_persist_docs_column_list(model.columns, get_columns_in_query(query)) ~ ') as ' ~ query) %}
        {% set query = 'select * from ' ~ staged.identifier %}
    {% endif %}
    {% if existing and not swaps and not (replaces_itself and (existing.is_delta or existing.is_iceberg)) %}
        {% do adapter.drop_relation(existing) %}
    {% endif %}

    {% call statement('main') %}
        {{ create_table_as(false, staged if swaps else target_relation, query) }}
    {% endcall %}

    {% if swaps %}
        {% if existing %}
            {% do adapter.rename_relation(existing, existing.incorporate(path={'identifier': prefix ~ 'backup_' ~ invocation_id[:8]})) %}
        {% endif %}
        {% do adapter.rename_relation(staged, target_relation) %}
        {% for leftover in adapter.relations_beside(this)
            if modules.re.fullmatch(modules.re.escape(prefix) ~ '(tmp|backup)_[0-9a-f]{8}', leftover.identifier, modules.re.I) %}
            {% do adapter.drop_relation(leftover) %}
        {% endfor %}
    {% else %}
        {% do persist_docs(target_relation, model) %}
        {% do persist_constraints(target_relation, model) %}
    {% endif %}
    {% do apply_grants(target_relation, config.get('grants'), should_revoke(existing, full_refresh_mode=true)) %}

    {{ run_hooks(post_hooks) }}
    {{ return({'relations': [target_relation]}) }}
{% endmaterialization %}
