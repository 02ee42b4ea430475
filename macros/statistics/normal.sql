{# The two-sided normal tail, by Hart's (1968) algorithm 5666: several engines have no erf. #}
{% macro two_sided_p(size) -%}
    case
            when {{ size }} < 7.07106781186547
                then 2 * exp(-{{ size }} * {{ size }} / 2)
                * {{ polynomial(size, [0.0352624965998911, 0.700383064443688, 6.37396220353165, 33.912866078383,
                    112.079291497871, 221.213596169931, 220.206867912376]) }}
                / {{ polynomial(size, [0.0883883476483184, 1.75566716318264, 16.064177579207, 86.7807322029461,
                    296.564248779674, 637.333633378831, 793.826512519948, 440.413735824752]) }}
            when {{ size }} < 37
                then 2 * exp(-{{ size }} * {{ size }} / 2) / 2.506628274631
                / ({{ size }} + 1 / ({{ size }} + 2 / ({{ size }} + 3 / ({{ size }} + 4 / ({{ size }} + 0.65)))))
            when {{ size }} >= 37 then 0
        end
{%- endmacro %}

{% macro polynomial(x, coefficients) -%}
    {{ '(' * (coefficients | length - 1) }}{{ coefficients[0] }}
    {%- for coefficient in coefficients[1:] %} * {{ x }} + {{ coefficient }}){% endfor %}
{%- endmacro %}

{# The normal quantile, worked out while compiling: Newton's method on the series for Phi. #}
{% macro normal_quantile(probability) %}
    {% set at = namespace(z=0.0, step=1.0) %}
    {% for _ in range(60) if at.step | abs > 1e-9 %}
        {% set series = namespace(term=at.z, total=at.z) %}
        {% for n in range(3, 400, 2) if series.term | abs > 1e-18 * series.total | abs %}
            {% set series.term = series.term * at.z * at.z / n %}
            {% set series.total = series.total + series.term %}
        {% endfor %}
        {% set at.step = (probability - 0.5) * 2.5066282746310002 * 2.718281828459045 ** (at.z * at.z / 2) - series.total %}
        {% set at.z = at.z + at.step %}
    {% endfor %}
    {{ return(at.z) }}
{% endmacro %}

{% macro critical_z(confidence) %}
    {{ return(normal_quantile((1 + confidence) / 2)) }}
{% endmacro %}

{# These two keep their digits near zero, and never overflow. #}
{% macro log1p(x) -%}
    case when abs({{ x }}) < 1e-5 then {{ x }} * (1 - {{ x }} * (0.5 - {{ x }} / 3)) when {{ x }} > -1 then ln(1 + {{ x }}) end
{%- endmacro %}

{% macro expm1(x) -%}
    case when abs({{ x }}) < 1e-5 then ({{ x }}) * (1 + ({{ x }}) * (0.5 + ({{ x }}) / 6)) when {{ x }} < -700 then -1 when {{ x }} < 700 then exp({{ x }}) - 1 end
{%- endmacro %}

{# A value from the scale that it was analysed on, as users see it. #}
{% macro shown(value, scale='scale') -%}
    case when {{ scale }} = 'relative' then {{ expm1(value) }} else {{ value }} end
{%- endmacro %}
