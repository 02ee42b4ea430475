{#
    The scan of one `units` or `exposures` input, step by step. Each step is a macro that reads the spec
    (spec/resolve.sql) and the sources that it is given here. All of an input's CTEs start with its alias.
#}

{# CTEs that end in <alias>__totals, which has the columns of `_total_columns`. #}
{% macro _scan_to_totals(input) %}
{%- set prefix = input.alias ~ '__' %}
{%- set computed_once = ab_shrinkage._dialect().computed_once %}
{%- set unit_totals = ab_shrinkage._unit_totals(input) %}
{{- ab_shrinkage._scan_to_units(input) }}
{%- if input.cluster %}
{%- set cluster_totals = ab_shrinkage._cluster_totals(input, unit_totals) %}
-- A cluster is one observation in each of its segments, so those must be final before it is added up.
{{- ab_shrinkage._scan_to_segments(input) }}
{{ prefix }}cluster_sums as {{ computed_once }}({{ ab_shrinkage._total_by_dimension(input, unit_totals, prefix ~ 'labelled') }}),

{{ prefix }}centred as ({{ ab_shrinkage._centre_clusters(input, prefix ~ 'cluster_sums') }}),

{{ prefix }}observations as ({{ ab_shrinkage._observe_clusters(input, prefix ~ 'centred') }}),

{{ prefix }}by_segment as ({{ ab_shrinkage._total_clusters(input, cluster_totals, prefix ~ 'observations') }}),
{%- else %}
{{ prefix }}by_segment as {{ computed_once }}({{ ab_shrinkage._total_by_dimension(input, unit_totals, prefix ~ 'counted') }}),
{%- endif %}

{{ prefix }}metrics as ({{ ab_shrinkage._list_metrics(input) }}),

{{ prefix }}dimensions as ({{ ab_shrinkage._list_dimensions(input) }}),

{{ prefix }}by_metric as ({{ ab_shrinkage._one_row_per_metric(
    input, cluster_totals if input.cluster else unit_totals, prefix ~ 'by_segment', prefix ~ 'metrics', prefix ~ 'dimensions'
) }}),
{% set tallies = ab_shrinkage._tally_selects(input) %}
{%- if input.at %}
{{- ab_shrinkage._scan_for_tallies(input) }}
{%- endif %}
{%- if tallies %}
{{ prefix }}tallies as ({{ tallies | join('    union all') }}),
{% endif %}
{{ prefix }}totals as (
    select * from {{ prefix }}by_metric
    {%- if tallies %}
    union all
    {{- ab_shrinkage._tallies_as_totals(input, prefix ~ 'tallies').rstrip() }}
    {%- endif %}
)
{%- endmacro %}

{# CTEs that end in <alias>__counted, which has a row for each unit with the values that count for it. #}
{% macro _scan_to_units(input) %}
{%- set prefix = input.alias ~ '__' %}
{%- set has_caps = input.metrics | selectattr('cap') | list | length > 0 %}
{%- set described = prefix ~ ('described' if input.lookups else 'units') %}
{%- set assigned = prefix ~ 'clustered' if input.cluster else described %}
{#- After this, a step asks only which columns the units have. #}
{{- ab_shrinkage._scan_exposures(input) if input.kind == 'exposures' else ab_shrinkage._scan_unit_table(input) }}
{%- if input.lookups %}
{{ described }} as ({{ ab_shrinkage._join_lookups(input, prefix ~ 'units') }}),
{% endif %}
{%- if input.cluster %}
{{ prefix }}clustered as ({{ ab_shrinkage._judge_clusters(input, described) }}),
{% endif %}
{%- if has_caps %}
{{ prefix }}measured as ({{ ab_shrinkage._measure_units(input, assigned) }}),

{{ prefix }}caps as ({{ ab_shrinkage._find_caps(input, prefix ~ 'measured') }}),

{{ prefix }}counted as ({{ ab_shrinkage._apply_caps(input, prefix ~ 'measured', prefix ~ 'caps') }}),
{% else %}
{#- Reading a table again costs less than keeping its rows, unless windows or joins went into them. #}
{%- set is_cheap = not (input.cluster or input.at or input.lookups) %}
{{ prefix }}counted as {{ ab_shrinkage._dialect().computed_per_use if is_cheap }}({{ ab_shrinkage._measure_units(input, assigned) }}),
{% endif %}
{%- endmacro %}

{# CTEs that follow <alias>__counted and end in <alias>__labelled, where each unit has its segments' labels. #}
{% macro _scan_to_segments(input) %}
{%- set prefix = input.alias ~ '__' %}
{%- set rankings = {} %}
{%- for dimension in input.dimensions if dimension.top %}
{%- do rankings.update({dimension.name: prefix ~ dimension.alias ~ '__ranks'}) %}
{{ rankings[dimension.name] }} as ({{ ab_shrinkage._rank_segments(input, dimension, prefix ~ 'counted') }}),
{% endfor %}
{{ prefix }}labelled as ({{ ab_shrinkage._label_units(input, prefix ~ 'counted', rankings) }}),
{% endmacro %}
