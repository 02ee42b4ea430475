{# For data tests, which dbt also selects when it builds only some of their tables, as with --select +my_model. #}

{% macro _is_built(relation) %}
    {{ return(not execute or flags.WHICH not in ['build', 'test'] or load_relation(relation) is not none) }}
{% endmacro %}

{# shrinkage__checks, unless this command selects the findings that come before shrinkage and stops short of it. #}
{% macro _latest_findings() %}
    {% set stops_short = execute and flags.WHICH == 'build'
        and 'model.ab_shrinkage.int_shrinkage__findings' in selected_resources
        and 'model.ab_shrinkage.shrinkage__checks' not in selected_resources %}
    {% set checks = ref('shrinkage__checks') %}
    {{ return(ref('int_shrinkage__findings') if stops_short or not ab_shrinkage._is_built(checks) else checks) }}
{% endmacro %}
