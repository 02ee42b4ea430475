-- One row: this build and its settings. Later models read them here, and not from the vars.
-- It follows every scan, so that whatever makes new numbers also makes a new build id.
-- depends_on: {{ ref('stg_shrinkage__totals') }}
-- depends_on: {{ ref('stg_shrinkage__summaries') }}
-- depends_on: {{ ref('stg_shrinkage__effects') }}
-- depends_on: {{ ref('stg_shrinkage__plan') }}
{%- set settings = ab_shrinkage._settings() %}
{%- set types = ab_shrinkage._dialect().types %}
{%- do ab_shrinkage._explain_missing_python() %}
select
    cast('{{ invocation_id }}' as {{ types.text }}) as build_id,
    {{ ab_shrinkage._day_number(ab_shrinkage._time_literal(ab_shrinkage._build_time())) }} as build_day,
    cast('{{ settings.version }}' as {{ types.text }}) as package_version,
    cast('{{ settings.method }}' as {{ types.text }}) as method,
    cast('{{ settings.toward }}' as {{ types.text }}) as toward,
    cast({{ settings.confidence }} as {{ types.double }}) as confidence,
    cast({{ ab_shrinkage._critical_z(settings.confidence) }} as {{ types.double }}) as critical_z,
    cast({{ ab_shrinkage._normal_quantile(settings.confidence) }} as {{ types.double }}) as one_sided_z,
    -- units_needed is for 80% power.
    cast({{ ab_shrinkage._normal_quantile(0.8) }} as {{ types.double }}) as power_z,
    {{ settings.backtest | lower }} as has_backtest,
    {{ settings.most_segments }} as most_segments,
    {{ 'true' if settings.plan else 'false' }} as has_plan,
    {{ 'true' if ab_shrinkage._has_python() else 'false' }} as has_python
