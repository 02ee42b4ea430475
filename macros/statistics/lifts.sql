{# ln(1 + value) and exp(value) - 1, which keep their digits near zero and never overflow. Give a column's name. #}
{% macro _log_of_one_plus(value) %}
    {{ return(('case when abs({0}) < 1e-5 then {0} * (1 - {0} * (0.5 - {0} / 3))'
        ~ ' when {0} > -1 then ln(1 + {0}) end').format(value)) }}
{% endmacro %}

{% macro _exp_less_one(value) %}
    {{ return(('case when abs({0}) < 1e-5 then {0} * (1 + {0} * (0.5 + {0} / 6))'
        ~ ' when {0} < -700 then -1 when {0} < 700 then exp({0}) - 1 end').format(value)) }}
{% endmacro %}

{# A value from the scale that it was analysed on, as users see it: a log ratio becomes a lift. #}
{% macro _as_shown(value, scale='scale') %}
    {{ return('case when ' ~ scale ~ " = 'relative' then " ~ ab_shrinkage._exp_less_one(value) ~ ' else ' ~ value ~ ' end') }}
{% endmacro %}
