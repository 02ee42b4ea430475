{#
    All that differs between engines. In a template, {0} stands for the first argument.

    utc_time         A column as a time in UTC that the session's zone cannot move, by the column's type.
                     The other templates for times take such a time.
    finite_time      Null for an infinite time, on the engines that have them.
    matches          Whether the text {0} holds the regular expression {1}.
    split_list       Follows a table after `from`. It gives a row, with the column `item`, for each piece of {0} between commas.
    join_sorted      An aggregate: the texts {0} that are not null, by code point, with commas between. Null if there are none.
    grouped_digits   The whole number {0} as text, with a comma before each three digits.
    small_floats     The types that have 32 bits.
    count_repeats    May compare hashes, which is faster: a collision only costs the exact check.
    subquery         A query that can follow `from`, with or without an alias.
#}
{% macro _dialect() %}
    {{ return(adapter.dispatch('shrinkage_dialect', 'ab_shrinkage')()) }}
{% endmacro %}

{% macro default__shrinkage_dialect() %}
    {{ return({
        'types': {'double': 'double precision', 'text': 'text', 'bigint': 'bigint', 'boolean': 'boolean', 'time': 'timestamp'},
        'small_floats': ['real', 'float4'],
        'quote': ['"', '""'],
        'escapes': [["'", "''"]],
        'trim': 'trim({0}, {1})',
        'matches': '{0} ~ {1}',
        'split_list': "cross join unnest(string_to_array({0}, ',')) as items (item)",
        'join_sorted': "string_agg({0}, ', ' order by {0})",
        'grouped_digits': "to_char({0}, 'FM999,999,999,999,990')",
        'sortable': '{0}',
        'try_double': 'try_cast({0} as double precision)',
        'without_nan': "nullif({0}, cast('NaN' as double precision))",
        'decimal_text': "rtrim(rtrim(cast(cast(cast({0} as text) as decimal(38, 9)) as text), '0'), '.')",
        'utc_time': {'timestamp with time zone': "({0} at time zone 'UTC')", 'other': 'cast({0} as timestamp)'},
        'finite_time': '{0}',
        'shift_time': "{time} {sign} interval '{count} {unit}s'",
        'epoch_seconds': 'extract(epoch from {0})',
        'time_text': "to_char({0}, 'YYYY-MM-DD HH24:MI:SS')",
        'exact_sum': '(sum(round({0})) + sum({0} - round({0})))',
        'quantile': 'percentile_cont({1}) within group (order by {0})',
        'quantile_is_window': false,
        'computed_once': '',
        'computed_per_use': '',
        'uses_grouping_sets': true,
        'count_repeats': 'select count(*) from (select 1 as one from {source} group by {keys} having count(*) > 1) as repeats',
        'subquery': '({0})',
        'types_from_catalog': false,
        'prepare_session': '',
    }) }}
{% endmacro %}

{% macro duckdb__shrinkage_dialect() %}
    {{ return(dict(
        ab_shrinkage.default__shrinkage_dialect(),
        small_floats=['float'],
        matches='regexp_matches({0}, {1})',
        grouped_digits="printf('%,d', {0})",
        utc_time={
            'timestamp with time zone': 'coalesce(make_timestamp(epoch_us({0})), cast({0} as timestamp))',
            'other': 'cast({0} as timestamp)',
        },
        finite_time='case when isfinite({0}) then {0} end',
        time_text="case when isfinite({0}) then strftime({0}, '%Y-%m-%d %H:%M:%S') end",
        exact_sum='fsum({0})',
        count_repeats='select count(*) from (select fingerprint, lag(fingerprint) over (order by fingerprint) as previous'
            ~ ' from (select hash({keys}) as fingerprint from {source})) where fingerprint = previous',
        computed_per_use='not materialized ',
    )) }}
{% endmacro %}

{# Postgres runs grouping sets on one core, pastes a CTE's expressions into each use, spends longer compiling
   long expressions than running them, and joins new tables row by row. Its driver warns of types such as uuid.
   Before version 16 a subquery needs an alias, and a join in brackets does not. #}
{% macro postgres__shrinkage_dialect() %}
    {{ return(dict(
        ab_shrinkage.default__shrinkage_dialect(),
        trim='btrim({0}, {1})',
        sortable='{0} collate "C"',
        join_sorted="string_agg({0}, ', ' order by {0} collate \"C\")",
        try_double="case when {0} ~ '^[-+]?([0-9]+[.]?|[0-9]*[.][0-9]+)([eE][-+]?[0-9]+)?$'"
            ~ ' then cast({0} as double precision) end',
        finite_time='case when isfinite({0}) then {0} end',
        computed_once='materialized ',
        computed_per_use='not materialized ',
        uses_grouping_sets=false,
        count_repeats="select count(*) - count(distinct hashtextextended(concat_ws('|', {keys}), 0)) from {source}",
        subquery='(({0}) as unit_rows cross join (select) as no_columns)',
        types_from_catalog=true,
        prepare_session="set local jit = off; set local enable_nestloop = off; set local work_mem = '64MB'",
    )) }}
{% endmacro %}

{# Databricks inherits this. Spark would substitute a variable for a dollar sign and a brace. #}
{% macro spark__shrinkage_dialect() %}
    {% set epoch = "timestamp_ntz '1970-01-01 00:00:00'" %}
    {{ return(dict(
        ab_shrinkage.default__shrinkage_dialect(),
        types={'double': 'double', 'text': 'string', 'bigint': 'bigint', 'boolean': 'boolean', 'time': 'timestamp_ntz'},
        small_floats=['float'],
        quote=['`', '``'],
        escapes=[['\\', '\\\\'], ["'", "\\'"], ['${', '$\\{']],
        trim='btrim({0}, {1})',
        matches='regexp_like({0}, {1})',
        split_list="lateral view explode(split({0}, ',')) items as item",
        join_sorted="nullif(array_join(sort_array(collect_list({0})), ', '), '')",
        grouped_digits='format_number({0}, 0)',
        try_double='try_cast({0} as double)',
        without_nan="nullif({0}, cast('NaN' as double))",
        decimal_text="format_number(cast(cast({0} as string) as decimal(38, 9)), '0.#########')",
        utc_time={
            'date': 'cast({0} as timestamp_ntz)',
            'timestamp_ntz': '{0}',
            'other': 'timestampadd(microsecond, unix_micros({0}), ' ~ epoch ~ ')',
        },
        epoch_seconds='timestampdiff(microsecond, ' ~ epoch ~ ', {0}) / 1e6',
        time_text='cast({0} as string)',
        exact_sum='(sum(rint({0})) + sum({0} - rint({0})))',
    )) }}
{% endmacro %}

{% macro snowflake__shrinkage_dialect() %}
    {{ return(dict(
        ab_shrinkage.default__shrinkage_dialect(),
        types=dict(ab_shrinkage.default__shrinkage_dialect().types, time='timestamp_ntz'),
        escapes=[['\\', '\\\\'], ["'", "''"]],
        matches='regexp_instr({0}, {1}) > 0',
        split_list="cross join table(split_to_table({0}, ',')) as items (list_number, item_number, item)",
        join_sorted="nullif(listagg({0}, ', ') within group (order by {0}), '')",
        utc_time={
            'date': 'cast({0} as timestamp_ntz)',
            'other': 'to_timestamp_ntz(date_part(epoch_microsecond, {0}), 6)',
        },
        shift_time='dateadd({unit}, {sign}{count}, {time})',
        epoch_seconds='date_part(epoch_microsecond, {0}) / 1e6',
    )) }}
{% endmacro %}

{% macro bigquery__shrinkage_dialect() %}
    {{ return(dict(
        ab_shrinkage.default__shrinkage_dialect(),
        types={'double': 'float64', 'text': 'string', 'bigint': 'int64', 'boolean': 'bool', 'time': 'timestamp'},
        quote=['`', '\\`'],
        escapes=[['\\', '\\\\'], ["'", "\\'"], ['\n', '\\n']],
        matches='regexp_contains({0}, {1})',
        split_list="cross join unnest(split({0}, ',')) as item",
        grouped_digits='format("%\'d", {0})',
        try_double='safe_cast({0} as float64)',
        without_nan='if(is_nan({0}), null, {0})',
        decimal_text='cast(cast({0} as numeric) as string)',
        utc_time={'other': 'cast({0} as timestamp)'},
        shift_time='timestamp_add({time}, interval {sign}{count} {unit})',
        epoch_seconds='unix_micros({0}) / 1e6',
        time_text="format_timestamp('%F %T', {0})",
        quantile='percentile_cont({0}, {1})',
        quantile_is_window=true,
    )) }}
{% endmacro %}
