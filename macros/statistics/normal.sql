{# The two-sided normal tail, by Hart's (1968) algorithm 5666: several engines have no erf. `size` is 0 or more. #}
{% macro _two_sided_p(size) -%}
    {%- set numerator = [
        0.0352624965998911, 0.700383064443688, 6.37396220353165, 33.912866078383,
        112.079291497871, 221.213596169931, 220.206867912376,
    ] -%}
    {%- set denominator = [
        0.0883883476483184, 1.75566716318264, 16.064177579207, 86.7807322029461,
        296.564248779674, 637.333633378831, 793.826512519948, 440.413735824752,
    ] -%}
        case
            when {{ size }} < 7.07106781186547
                then
                    2 * exp(-{{ size }} * {{ size }} / 2)
                    * {{ ab_shrinkage._polynomial(size, numerator) }}
                    / {{ ab_shrinkage._polynomial(size, denominator) }}
            when {{ size }} < 37
                then
                    2 * exp(-{{ size }} * {{ size }} / 2) / 2.506628274631
                    / ({{ size }} + 1 / ({{ size }} + 2 / ({{ size }} + 3 / ({{ size }} + 4 / ({{ size }} + 0.65)))))
            when {{ size }} >= 37 then 0
        end
{%- endmacro %}

{# By Horner's rule. The coefficients start with that of the highest power. #}
{% macro _polynomial(variable, coefficients) %}
    {% set built = namespace(sql=none) %}
    {% for coefficient in coefficients %}
        {% set built.sql = coefficient if loop.first else '(' ~ built.sql ~ ' * ' ~ variable ~ ' + ' ~ coefficient ~ ')' %}
    {% endfor %}
    {{ return(built.sql) }}
{% endmacro %}

{# The normal quantile, worked out while compiling: Newton's method on the series for the distribution function. #}
{% macro _normal_quantile(probability) %}
    {% set root_of_two_pi, euler = 2.5066282746310002, 2.718281828459045 %}
    {% set newton = namespace(guess=0.0, step=1.0) %}
    {% for attempt in range(60) if newton.step | abs > 1e-9 %}
        {% set square = newton.guess * newton.guess %}
        {% set series = namespace(term=newton.guess, total=newton.guess) %}
        {% for divisor in range(3, 400, 2) if series.term | abs > 1e-18 * series.total | abs %}
            {% set series.term = series.term * square / divisor %}
            {% set series.total = series.total + series.term %}
        {% endfor %}
        {% set newton.step = (probability - 0.5) * root_of_two_pi * euler ** (square / 2) - series.total %}
        {% set newton.guess = newton.guess + newton.step %}
    {% endfor %}
    {{ return(newton.guess) }}
{% endmacro %}

{% macro _critical_z(confidence) %}
    {{ return(ab_shrinkage._normal_quantile((1 + confidence) / 2)) }}
{% endmacro %}
