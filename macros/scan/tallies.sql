{#
    Counts that only the checks read. They are stored as rows of stg_shrinkage__totals, since a model of their own would
    have to scan the user's tables again. models/staging/_staging.yml says what each tally is.
#}
{% macro _tally_columns() %}
    {{ return([
        'tally', 'experiment_id', 'metric', 'dimension', 'arm', 'phase', 'stratum', 'tallied_day', 'tallied_name', 'tallied',
        'filtered_events', 'events_without_id', 'events_with_rounded_id', 'has_end', 'first_seen_at', 'last_seen_at',
    ]) }}
{% endmacro %}

{# CTEs that a log's tallies read, beside those of its scan. #}
{% macro _scan_for_tallies(input) %}
{%- set prefix = input.alias ~ '__' %}
{{ prefix }}randomised as ({{ ab_shrinkage._select_randomised(input, prefix ~ 'entered') }}),
{% for event_table in input.event_tables %}
{%- set sources = ab_shrinkage._event_sources(input, event_table) %}
{{ sources.by_day }} as ({{ ab_shrinkage._count_events_by_day(event_table, sources.events) }}),
{% endfor %}
{%- endmacro %}

{# A select for each of an input's tallies. #}
{% macro _tally_selects(input) %}
    {% set prefix = input.alias ~ '__' %}
    {% set selects = [] %}
    {% if input.at %}
        {% do selects.extend([
            ab_shrinkage._tally_span(prefix ~ 'spans'),
            ab_shrinkage._tally_entries(input, prefix ~ 'randomised'),
            ab_shrinkage._tally_crossings(prefix ~ 'randomised'),
            ab_shrinkage._tally_placeholders(prefix ~ 'notable'),
            ab_shrinkage._tally_outside_dates(prefix ~ 'notable'),
        ]) %}
    {% endif %}
    {% if input.at and input.unit.family == 'text' %}
        {% set is_rounded = ab_shrinkage._is_rounded_id('unit_id') %}
        {% do selects.append(ab_shrinkage._tally_ids('twins', prefix ~ 'entered', 'unit_id', 'has_entered and has_twin')) %}
        {% do selects.append(ab_shrinkage._tally_ids('rounded_ids', prefix ~ 'entered', 'unit_id', 'has_entered and ' ~ is_rounded)) %}
    {% endif %}
    {% if input.identity and input.identity.other.family == 'text' %}
        {% set is_rounded = ab_shrinkage._is_rounded_id('other_id') %}
        {% do selects.append(ab_shrinkage._tally_ids('twins', prefix ~ 'links', 'other_id', 'gets_events and has_twin')) %}
        {% do selects.append(ab_shrinkage._tally_ids('rounded_ids', prefix ~ 'links', 'other_id', 'gets_events and ' ~ is_rounded)) %}
    {% endif %}
    {% for event_table in input.event_tables %}
        {% set sources = ab_shrinkage._event_sources(input, event_table) %}
        {% do selects.append(ab_shrinkage._tally_events(event_table, sources.periods, sources.by_day)) %}
    {% endfor %}
    {% for lookup in input.lookups if not lookup.times %}
        {% for dimension in lookup.parts | map(attribute='dimension') | unique %}
            {% do selects.append(ab_shrinkage._tally_repeated_ids(lookup, dimension, ab_shrinkage._lookup_source(input, lookup))) %}
        {% endfor %}
    {% endfor %}
    {{ return(selects) }}
{% endmacro %}

{# The select list of a tally. `values` maps some of the columns to SQL, and the rest are null. #}
{% macro _select_tally(name, values) %}
    {%- set types = ab_shrinkage._total_columns() %}
    select
        '{{ name }}' as tally,
        experiment_id
        {%- for column in ab_shrinkage._tally_columns() if column not in ['tally', 'experiment_id'] %},
        {{ ab_shrinkage._cast_to(types[column], values.get(column, 'null')) }} as {{ column }}
        {%- endfor %}
{%- endmacro %}

{% macro _tallies_as_totals(input, source) %}
    {%- set values = {'input_name': ab_shrinkage._quoted_text(input.name), 'as_of': input.as_of} %}
    select
        {%- for name, type in ab_shrinkage._total_columns().items() %}
        {%- if name not in ab_shrinkage._tally_columns() %}
        {{ ab_shrinkage._cast_to(type, values.get(name, 'null')) }} as {{ name }}
        {%- else %}
        {{ name }}
        {%- endif %}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ source }}
    where experiment_id is not null
{% endmacro %}

{# One row for each unit, or cluster, that entered a planned arm: the arm that it came in, and when it was first seen in another. #}
{% macro _select_randomised(input, units) %}
    {%- if input.cluster %}
    select
        experiment_id,
        entry_arm as arm,
        min(phase) as phase,
        {%- if input.strata %}
        min({{ ab_shrinkage._by_code_point('stratum') }}) as stratum,
        {%- endif %}
        min(exposed_at) as exposed_at,
        min(case when lower(arm) <> entry_arm then exposed_at else crossed_at end) as crossed_at
    from (
        select
            *,
            first_value(lower(arm)) over (
                partition by experiment_id, cluster_id order by exposed_at, {{ ab_shrinkage._by_code_point('arm') }}
            ) as entry_arm
        from {{ units }}
        where has_entered and is_planned
    ) as members
    group by experiment_id, cluster_id, entry_arm
    {%- else %}
    select
        experiment_id,
        arm,
        phase,
        {%- if input.strata %}
        stratum,
        {%- endif %}
        exposed_at,
        crossed_at
    from {{ units }}
    where has_entered and is_planned
    {%- endif %}
{% endmacro %}

{% macro _tally_span(spans) %}
    {{- ab_shrinkage._select_tally('span', {'first_seen_at': 'first_seen_at', 'last_seen_at': 'last_seen_at'}) }}
    from {{ spans }}
{% endmacro %}

{% macro _tally_entries(input, randomised) %}
    {{- ab_shrinkage._select_tally('entries', {
        'arm': 'arm',
        'phase': 'phase',
        'stratum': 'stratum' if input.strata else 'null',
        'tallied_day': ab_shrinkage._day_text('min(exposed_at)'),
        'tallied': 'count(*)',
    }) }}
    from {{ randomised }}
    group by experiment_id, arm, phase, {{ 'stratum, ' if input.strata }}cast(exposed_at as date)
{% endmacro %}

{# Two arms at the same time say nothing about which came first. #}
{% macro _tally_crossings(randomised) %}
    {{- ab_shrinkage._select_tally('crossings', {
        'arm': 'arm', 'phase': 'phase', 'tallied_day': ab_shrinkage._day_text('min(crossed_at)'), 'tallied': 'count(*)',
    }) }}
    from {{ randomised }}
    where crossed_at > exposed_at
    group by experiment_id, arm, phase, cast(crossed_at as date)
{% endmacro %}

{% macro _tally_placeholders(exposures) %}
    {{- ab_shrinkage._select_tally('placeholders', {'arm': 'arm', 'tallied': 'count(distinct unit_id)'}) }}
    from {{ exposures }}
    where is_in_another_arm and is_placeholder
    group by experiment_id, arm
{% endmacro %}

{% macro _tally_outside_dates(exposures) %}
    {{- ab_shrinkage._select_tally('outside_dates', {'tallied': 'count(*)'}) }}
    from {{ exposures }}
    where is_outside_dates
    group by experiment_id
{% endmacro %}

{% macro _tally_ids(name, source, id, condition) %}
    {{- ab_shrinkage._select_tally(name, {'tallied_name': 'min(' ~ ab_shrinkage._by_code_point(id) ~ ')', 'tallied': 'count(*)'}) }}
    from {{ source }}
    where {{ condition }}
    group by experiment_id
{% endmacro %}

{% macro _tally_repeated_ids(lookup, dimension, source) %}
    {{- ab_shrinkage._select_tally('repeated_ids', {
        'dimension': ab_shrinkage._quoted_text(dimension),
        'tallied_name': ab_shrinkage._quoted_text(lookup.table.name),
        'tallied': 'count(*)',
    }) }}
    from {{ source }}
    where is_repeated
    group by experiment_id
{% endmacro %}
