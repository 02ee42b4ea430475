{# What each Python model returned. Where the model is off, this is a table with the same columns and no rows. #}

{% macro _select_posteriors() %}
    {{- ab_shrinkage._select_python_model('int_shrinkage__posteriors', true, {
        'experiment_id': 'text', 'metric': 'text', 'arm': 'text', 'dimension': 'text', 'segment': 'text',
        'model_se': 'double', 'target_effect': 'double', 'shrinkage_factor': 'double', 'shrunk_effect': 'double',
        'posterior_se': 'double', 'shrunk_low': 'double', 'shrunk_high': 'double',
        'prob_positive': 'double', 'prob_above_pool': 'double', 'is_outlier': 'boolean',
        'type_m_ratio': 'double',
        'pooled_effect': 'double', 'pooled_se': 'double', 'q': 'double', 'q_df': 'bigint', 'q_p_value': 'double',
        'baseline_p_value': 'double', 'tau2': 'double', 'tau': 'double', 'tau_low': 'double', 'tau_high': 'double', 'i2': 'double',
        'tendency_tests': 'double', 'tendency_multiplier': 'double', 'tendency_multiplier_se': 'double',
        'tendency_extra': 'double', 'tendency_extra_se': 'double',
        'method': 'text', 'build_id': 'text',
    }) }}
{%- endmacro %}

{# The toplines, or with `of_rests` the audiences that leave some segments out. #}
{% macro _select_programme(of_rests=false) %}
    select * from ({{ ab_shrinkage._select_python_model('int_shrinkage__programme', true, {
        'experiment_id': 'text', 'metric': 'text', 'arm': 'text', 'except_dimension': 'text',
        'shrunk_effect': 'double', 'shrunk_low': 'double', 'shrunk_high': 'double', 'posterior_se': 'double',
        'shared_error': 'double', 'build_id': 'text',
    }).rstrip() | indent(4) }}
    ) as audiences
    where except_dimension {{ '<>' if of_rests else '=' }} ''
{% endmacro %}

{% macro _select_priors() %}
    {{- ab_shrinkage._select_python_model('int_shrinkage__priors', ab_shrinkage._settings().method == 'portfolio', {
        'metric': 'text', 'scale': 'text', 'part': 'text', 'sd': 'double', 'weight': 'double', 'build_id': 'text',
    }) }}
{%- endmacro %}

{% macro _select_backtest() %}
    {{- ab_shrinkage._select_python_model('int_shrinkage__backtest', ab_shrinkage._settings().backtest, {
        'metric': 'text', 'scale': 'text', 'method': 'text',
        'error': 'double', 'error_se': 'double', 'error_vs_raw': 'double', 'build_id': 'text',
    }) }}
{%- endmacro %}

{% macro _select_python_model(name, is_asked_for, columns) %}
    {%- if is_asked_for and ab_shrinkage._has_python() %}
    select * from {{ ref(name) }}
{% else %}
    {{- ab_shrinkage._empty_table(columns) }}
    {%- endif %}
{%- endmacro %}
