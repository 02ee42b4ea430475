{# Each check takes `place`, the path of keys that an error should name. #}

{% macro _reject(place, problem) %}
    {% do exceptions.raise_compiler_error('ab_shrinkage: ' ~ place ~ ' ' ~ problem) %}
{% endmacro %}

{# Lists the choices, led by the one that shares the most letters and pairs of letters with what was typed. #}
{% macro _suggestion(typed_name, known) %}
    {% set word = typed_name | string | lower %}
    {% set fragments = word | unique | list + modules.re.findall('(?=(..))', word) %}
    {% set best = namespace(name=none, score=0.45) %}
    {% for name in known %}
        {% set score = fragments | select('in', name | lower) | list | length / (word ~ name) | length %}
        {% if score > best.score %}
            {% set best.name, best.score = name, score %}
        {% endif %}
    {% endfor %}
    {% set guess = "Did you mean '" ~ best.name ~ "'? " if best.name else '' %}
    {{ return(guess ~ 'Choose from: ' ~ known | join(', ') ~ '.') }}
{% endmacro %}

{# Returns the mapping without its blank keys. Without `known`, any key will do. #}
{% macro _checked_mapping(place, value, known=none, required=[]) %}
    {% if value is not mapping %}
        {% do ab_shrinkage._reject(place, "is '" ~ value ~ "', and must be a mapping of keys to values. Check its indentation.") %}
    {% endif %}
    {% for key in value if known is not none and key not in known %}
        {% do ab_shrinkage._reject(place, "has the unknown key '" ~ key ~ "'. " ~ ab_shrinkage._suggestion(key, known)) %}
    {% endfor %}
    {% for key in required if value.get(key) is none %}
        {% do ab_shrinkage._reject(place, "lacks the key '" ~ key ~ "'. Add it.") %}
    {% endfor %}
    {% set filled = {} %}
    {% for key, item in value.items() if item is not none %}
        {% do filled.update({key: item}) %}
    {% endfor %}
    {{ return(filled) }}
{% endmacro %}

{% macro _checked_choice(place, value, choices) %}
    {% if value not in choices %}
        {% do ab_shrinkage._reject(place, "is '" ~ value ~ "'. " ~ ab_shrinkage._suggestion(value, choices)) %}
    {% endif %}
    {{ return(value) }}
{% endmacro %}

{% macro _checked_switch(place, value) %}
    {{ return(ab_shrinkage._checked_choice(place, value | lower, ['true', 'false']) == 'true') }}
{% endmacro %}

{# An absent value passes. #}
{% macro _checked_text(place, value) %}
    {% if value is none %}
        {{ return(none) }}
    {% elif value is boolean or not (value is string or value is number) or value | trim == '' %}
        {% do ab_shrinkage._reject(place, "is '" ~ value ~ "', and must be one piece of text. Put it in quotes.") %}
    {% endif %}
    {{ return(value | string | trim) }}
{% endmacro %}

{# Text that is compared with labels, which have plain spaces. #}
{% macro _checked_label(place, value) %}
    {{ return(ab_shrinkage._checked_text(place, value).replace('\u00a0', ' ')) }}
{% endmacro %}

{# dbt does not render Jinja that is nested in a var, so the warehouse would compare with the braces themselves. #}
{% macro _checked_filter(place, value) %}
    {% set condition = ab_shrinkage._checked_text(place, value) %}
    {% set expression = '[{][{]-?\\s*[A-Za-z_(\'].*?[}][}]' %}
    {% set statement = '[{]%-?\\s*(if|for|set|do|raw|call|filter)\\b' %}
    {% set jinja = modules.re.search(expression ~ '|' ~ statement, condition or '', modules.re.DOTALL) %}
    {% if jinja %}
        {% do ab_shrinkage._reject(place, 'holds the Jinja ' ~ jinja.group() ~ ', which dbt does not render inside a var. '
            ~ 'Write the value itself, or apply the filter in a model and name that model as the `table`.') %}
    {% endif %}
    {{ return(condition) }}
{% endmacro %}

{# `rule` is fraction, positive, not_negative, count, tally or any. An absent value passes. #}
{% macro _checked_number(place, value, rule) %}
    {% if value is none %}
        {{ return(none) }}
    {% endif %}
    {# env_var() gives text. #}
    {% set unreadable = -1e99 %}
    {% set parsed = unreadable if value is boolean else value | float(unreadable) %}
    {% set passes, wanted = {
        'fraction': [0 < parsed < 1, 'a fraction between 0 and 1, such as 0.95'],
        'loss': [0 < parsed < 1, 'a fraction between 0 and 1, such as 0.05 for a loss of 5%'],
        'positive': [parsed > 0, 'a number above 0'],
        'not_negative': [parsed >= 0, 'a number, 0 or more'],
        'count': [parsed >= 1 and parsed % 1 == 0, 'a whole number, 1 or more'],
        'tally': [parsed >= 0 and parsed % 1 == 0, 'a whole number, 0 or more'],
        'any': [true, 'a number'],
    }[rule] %}
    {% if not (passes and parsed | abs < 1e15) %}
        {% do ab_shrinkage._reject(place, "is '" ~ value ~ "'. Give " ~ wanted ~ '.') %}
    {% endif %}
    {{ return(parsed | int if rule in ['count', 'tally'] else parsed) }}
{% endmacro %}

{% macro _checked_time(place, value) %}
    {{ return(ab_shrinkage._parsed_time(value) or ab_shrinkage._reject(
        place, "is '" ~ value ~ "'. Give a date or time such as 2026-03-01 or 2026-03-01 12:00:00+01:00."
    )) }}
{% endmacro %}

{# A date or time that starts with its year, as text in UTC, or none. A time without a zone is UTC already. #}
{% macro _parsed_time(value) %}
    {% set date_shape = '(?P<year>[1-9]\\d{3})[-/.](?P<month>0?[1-9]|1[0-2])[-/.](?P<day>0?[1-9]|[12]\\d|3[01])' %}
    {% set clock_shape = '[T ](?P<hour>[01]?\\d|2[0-3])(?P<rest>(:[0-5]\\d){1,2}(\\.\\d+)?)' %}
    {% set zone_shape = ' ?(Z|UTC|(?P<offset>[-+]([01]\\d|2[0-3])(:?[0-5]\\d)?))' %}
    {% set typed = modules.re.fullmatch(
        date_shape ~ '(' ~ clock_shape ~ '(' ~ zone_shape ~ ')?)?', (value | string).split() | join(' ')
    ) %}
    {% if not typed %}
        {{ return(none) }}
    {% endif %}
    {% set part = typed.groupdict() %}
    {# Counting on from the first of the month finds a day that the month lacks. #}
    {% set date = modules.datetime.date(part.year | int, part.month | int, 1) + modules.datetime.timedelta(days=part.day | int - 1) %}
    {% if date.day != part.day | int %}
        {{ return(none) }}
    {% endif %}
    {% set clock = (part.hour or '0').zfill(2) ~ (part.rest or ':00') ~ (part.offset or '+00:00') %}
    {% set time = modules.datetime.datetime.fromisoformat(date.isoformat() ~ ' ' ~ clock) %}
    {{ return(time.astimezone(modules.pytz.utc).replace(tzinfo=none).isoformat(' ')) }}
{% endmacro %}
