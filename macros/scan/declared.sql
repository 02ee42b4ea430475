{#
    What an input declares, as rows. Each scan stores them beside its numbers, so that no later model can read one
    build's totals with another's configuration.
#}

{% macro _metric_columns() %}
    {{ return({'metric': 'text', 'scale': 'text', 'better': 'text', 'is_rate': 'boolean', 'is_proportion': 'boolean'}) }}
{% endmacro %}

{% macro _list_metrics(input) %}
    {%- set rows = [] %}
    {%- for metric in input.metrics %}
        {%- do rows.append({
            'metric': metric.name,
            'scale': metric.scale,
            'better': metric.better,
            'is_rate': metric.type.is_rate,
            'is_proportion': metric.type.is_rate and not metric.has_covariate and not input.cluster,
        }) %}
    {%- endfor %}
    {{- ab_shrinkage._literal_table(ab_shrinkage._metric_columns(), rows) }}
{%- endmacro %}

{% macro _dimension_columns() %}
    {{ return({
        'declared_dimension': 'text', 'adds_up_to_whole_test': 'boolean', 'has_margins': 'boolean', 'top_segments': 'bigint',
        'is_ordered': 'boolean', 'first_part_ranked_by': 'text', 'second_part_ranked_by': 'text', 'third_part_ranked_by': 'text',
    }) }}
{% endmacro %}

{# With clusters, the scan totals the whole test and applies `top` itself, so neither is left for later. #}
{% macro _list_dimensions(input) %}
    {%- set rankings = ['first_part_ranked_by', 'second_part_ranked_by', 'third_part_ranked_by'] %}
    {%- set rows = [] %}
    {%- for dimension in input.dimensions %}
        {%- do rows.append(dict(
            zip(rankings, dimension.parts | map(attribute='ranked_by')),
            declared_dimension=dimension.name,
            adds_up_to_whole_test=loop.first and not input.cluster,
            has_margins=dimension.has_margins,
            is_ordered=dimension.is_ordered,
            top_segments=none if input.cluster else dimension.top,
        )) %}
    {%- endfor %}
    {{- ab_shrinkage._literal_table(ab_shrinkage._dimension_columns(), rows) }}
{%- endmacro %}

{# The metrics of all `summaries` or all `effects` inputs. They match in any letter case, so of two such names the first counts. #}
{% macro _list_reported_metrics(kind) %}
    {%- set rows = [] %}
    {%- for input in ab_shrinkage._declared_inputs([kind]) %}
        {%- for metric in input.metrics | unique(attribute='name', case_sensitive=false) %}
            {%- do rows.append({'input_name': input.name, 'metric': metric.name, 'scale': metric.scale, 'better': metric.better}) %}
        {%- endfor %}
    {%- endfor %}
    {{- ab_shrinkage._literal_table({'input_name': 'text', 'metric': 'text', 'scale': 'text', 'better': 'text'}, rows) }}
{%- endmacro %}

{# Whether the input's `control` names this arm. int_shrinkage__controls decides, since the plan can overrule it. #}
{% macro _is_named_control(input, arm_label) %}
    {% set labels = [] %}
    {% for label in input.control_labels %}
        {% do labels.append(ab_shrinkage._quoted_text(label)) %}
    {% endfor %}
    {{ return('lower(' ~ arm_label ~ ') in (' ~ labels | join(', ') ~ ')') }}
{% endmacro %}
