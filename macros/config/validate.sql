{# Each check takes `place`, the path of keys that an error should name. #}

{% macro reject(place, problem) %}
    {% do exceptions.raise_compiler_error('ab_shrinkage: ' ~ place ~ ' ' ~ problem) %}
{% endmacro %}

{% macro suggestion(typed_name, known) %}
    {% set best = namespace(name=none, score=0.45) %}
    {% set word = typed_name | string | lower %}
    {% for name in known %}
        {% set other = name | lower %}
        {% set shared = namespace(count=word | unique | select('in', other) | list | length) %}
        {% for at in range(word | length - 1) if word[at:at + 2] in other %}
            {% set shared.count = shared.count + 1 %}
        {% endfor %}
        {% set score = shared.count / ((word ~ other) | length) %}
        {% if score > best.score %}
            {% set best.name, best.score = name, score %}
        {% endif %}
    {% endfor %}
    {{ return(("Did you mean '" ~ best.name ~ "'? " if best.name else '') ~ 'Choose from: ' ~ known | join(', ') ~ '.') }}
{% endmacro %}

{# Returns the mapping without its blank keys. Without `known`, any key will do. #}
{% macro checked_mapping(place, value, known=none, required=[]) %}
    {% if value is not mapping %}
        {% do reject(place, "is '" ~ value ~ "', and must be a mapping of keys to values. Check its indentation.") %}
    {% endif %}
    {% for key in value if known is not none and key not in known %}
        {% do reject(place, "has the unknown key '" ~ key ~ "'. " ~ suggestion(key, known)) %}
    {% endfor %}
    {% for key in required if value.get(key) is none %}
        {% do reject(place, "lacks the key '" ~ key ~ "'. Add it.") %}
    {% endfor %}
    {{ return(dict(value.items() | rejectattr('1', 'none'))) }}
{% endmacro %}

{% macro checked_choice(place, value, choices) %}
    {% if value not in choices %}
        {% do reject(place, "is '" ~ value ~ "'. " ~ suggestion(value, choices)) %}
    {% endif %}
    {{ return(value) }}
{% endmacro %}

{% macro checked_text(place, value) %}
    {% if value is not none and (value is boolean or not (value is string or value is number) or value | trim == '') %}
        {% do reject(place, "is '" ~ value ~ "', and must be one piece of text. Put it in quotes.") %}
    {% endif %}
    {{ return(none if value is none else value | string | trim) }}
{% endmacro %}

{# `rule` is fraction, positive, not_negative, count, tally or any. An absent value passes. #}
{% macro checked_number(place, value, rule) %}
    {% if value is none %}
        {{ return(none) }}
    {% endif %}
    {# env_var() gives text. #}
    {% set parsed = -1e99 if value is boolean else value | float(-1e99) %}
    {% set passes, wanted = {
        'fraction': [0 < parsed < 1, 'a fraction between 0 and 1, such as 0.95'],
        'positive': [parsed > 0, 'a number above 0'],
        'not_negative': [parsed >= 0, 'a number, 0 or more'],
        'count': [parsed >= 1 and parsed % 1 == 0, 'a whole number, 1 or more'],
        'tally': [parsed >= 0 and parsed % 1 == 0, 'a whole number, 0 or more'],
        'any': [true, 'a number'],
    }[rule] %}
    {% if not (passes and parsed | abs < 1e15) %}
        {% do reject(place, "is '" ~ value ~ "'. Give " ~ wanted ~ '.') %}
    {% endif %}
    {{ return(parsed | int if rule in ['count', 'tally'] else parsed) }}
{% endmacro %}

{# Returns microseconds since 1970. A time without a zone is UTC. #}
{% macro checked_time(place, value) %}
    {% set time = value | string | trim %}
    {% set shape = '\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])([T ]([01]\\d|2[0-3])(:[0-5]\\d){1,2}(\\.\\d+)?(Z|[-+]\\d\\d(:?\\d\\d)?)?)?$' %}
    {% set datetime = modules.datetime.datetime %}
    {% if not modules.re.match(shape, time)
        or (datetime.fromisoformat(time[:8] ~ '01') + modules.datetime.timedelta(days=time[8:10] | int - 1)).day != time[8:10] | int %}
        {% do reject(place, "is '" ~ value ~ "'. Give a date or time such as 2026-03-01 or 2026-03-01 12:00:00+01:00.") %}
    {% endif %}
    {% set parsed = datetime.fromisoformat(time) %}
    {{ return((parsed.replace(tzinfo=parsed.tzinfo or modules.pytz.utc).timestamp() * 1000000) | round | int) }}
{% endmacro %}
