{# Every time here is in UTC, as `_as_utc_time` gives it. #}

{% macro _time_literal(utc_text) %}
    {{ return(ab_shrinkage._cast_to('time', "'" ~ utc_text ~ "'")) }}
{% endmacro %}

{# Some engines take only whole numbers, so part of a day is written in the largest unit that fits. #}
{% macro _add_days(time, days) %}
    {% set microseconds = (days | abs * 86400000000) | round | int %}
    {% set units = {'day': 86400000000, 'hour': 3600000000, 'second': 1000000, 'microsecond': 1} %}
    {% for unit, size in units.items() if microseconds % size == 0 %}
        {{ return(ab_shrinkage._dialect().shift_time.format(
            time=time, sign='-' if days < 0 else '+', count=microseconds // size, unit=unit
        )) }}
    {% endfor %}
{% endmacro %}

{% macro _start_of_day(time) %}
    {{ return(ab_shrinkage._cast_to('time', 'cast(' ~ time ~ ' as date)')) }}
{% endmacro %}

{# As 2026-03-02, which also sorts. #}
{% macro _day_text(time) %}
    {{ return('substr(' ~ ab_shrinkage._dialect().time_text.format(time) ~ ', 1, 10)') }}
{% endmacro %}

{# Days since 1970, with a fraction, which plain SQL can subtract on any engine. #}
{% macro _day_number(time) %}
    {{ return(ab_shrinkage._cast_to('double', ab_shrinkage._dialect().epoch_seconds.format(time)) ~ ' / 86400') }}
{% endmacro %}
