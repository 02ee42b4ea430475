{# All that differs between engines. `{0}` stands for the first argument.
   `count_repeats` may compare hashes, which is faster: a collision only costs the exact check. #}
{% macro dialect() %}
    {{ return(adapter.dispatch('shrinkage_dialect', 'ab_shrinkage')()) }}
{% endmacro %}

{% macro default__shrinkage_dialect() %}
    {{ return({
        'types': {'double': 'double precision', 'text': 'text', 'bigint': 'bigint', 'boolean': 'boolean'},
        'quote': ['"', '""'],
        'escapes': [["'", "''"]],
        'trim': 'trim({0}, {1})',
        'sortable': '{0}',
        'try_double': 'try_cast({0} as double precision)',
        'without_nan': "nullif({0}, cast('NaN' as double precision))",
        'decimal_text': "rtrim(rtrim(cast(cast(cast({0} as text) as decimal(38, 9)) as text), '0'), '.')",
        'micros': {'other': 'round(extract(epoch from {0}) * 1000000)'},
        'time_text': "to_char(to_timestamp({0} / 1e6) at time zone 'UTC', 'YYYY-MM-DD HH24:MI:SS')",
        'exact_sum': '(sum(round({0})) + sum({0} - round({0})))',
        'quantile': 'percentile_cont({1}) within group (order by {0})',
        'quantile_is_window': false,
        'computed_once': '',
        'computed_per_use': '',
        'uses_grouping_sets': true,
        'count_repeats': 'select count(*) from (select 1 as one from identified group by {0} having count(*) > 1) as repeats',
        'types_from_catalog': false,
        'prepare_session': '',
    }) }}
{% endmacro %}

{% macro duckdb__shrinkage_dialect() %}
    {{ return(dict(
        ab_shrinkage.default__shrinkage_dialect(),
        micros={'other': 'epoch_us({0})'},
        time_text="strftime(make_timestamp({0}), '%Y-%m-%d %H:%M:%S')",
        exact_sum='fsum({0})',
        count_repeats='select count(*) from (select fingerprint, lag(fingerprint) over (order by fingerprint) as previous'
            ~ ' from (select hash({0}) as fingerprint from identified)) where fingerprint = previous',
        computed_per_use='not materialized',
    )) }}
{% endmacro %}

{# Postgres runs grouping sets on one core, pastes a CTE's expressions into each use, spends longer compiling
   long expressions than running them, and joins new tables row by row. Its driver warns of types such as uuid. #}
{% macro postgres__shrinkage_dialect() %}
    {{ return(dict(
        ab_shrinkage.default__shrinkage_dialect(),
        trim='btrim({0}, {1})',
        sortable='{0} collate "C"',
        try_double="case when {0} ~ '^[-+]?([0-9]+[.]?|[0-9]*[.][0-9]+)([eE][-+]?[0-9]+)?$'"
            ~ ' then cast({0} as double precision) end',
        micros={'other': "round(date_part('epoch', {0}) * 1000000)"},
        computed_once='materialized',
        computed_per_use='not materialized',
        uses_grouping_sets=false,
        count_repeats="select count(*) - count(distinct hashtextextended(concat_ws('|', {0}), 0)) from identified",
        types_from_catalog=true,
        prepare_session="set local jit = off; set local enable_nestloop = off; set local work_mem = '64MB'",
    )) }}
{% endmacro %}

{# Databricks inherits this. Spark would substitute a variable for a dollar sign and a brace. #}
{% macro spark__shrinkage_dialect() %}
    {% set epoch = "timestamp_ntz '1970-01-01 00:00:00'" %}
    {{ return(dict(
        ab_shrinkage.default__shrinkage_dialect(),
        types={'double': 'double', 'text': 'string', 'bigint': 'bigint', 'boolean': 'boolean'},
        quote=['`', '``'],
        escapes=[['\\', '\\\\'], ["'", "\\'"], ['${', '$\\{']],
        trim='btrim({0}, {1})',
        try_double='try_cast({0} as double)',
        without_nan="nullif({0}, cast('NaN' as double))",
        decimal_text="format_number(cast(cast({0} as string) as decimal(38, 9)), '0.#########')",
        micros={
            'date': '(unix_date({0}) * 86400000000)',
            'timestamp_ntz': 'timestampdiff(microsecond, ' ~ epoch ~ ', {0})',
            'other': 'unix_micros({0})',
        },
        time_text='substr(cast(timestampadd(microsecond, {0}, ' ~ epoch ~ ') as string), 1, 19)',
        exact_sum='(sum(rint({0})) + sum({0} - rint({0})))',
    )) }}
{% endmacro %}

{% macro snowflake__shrinkage_dialect() %}
    {{ return(dict(
        ab_shrinkage.default__shrinkage_dialect(),
        escapes=[['\\', '\\\\'], ["'", "''"]],
        micros={
            'date': 'date_part(epoch_microsecond, cast({0} as timestamp_ntz))',
            'other': 'date_part(epoch_microsecond, {0})',
        },
        time_text="to_char(to_timestamp_ntz({0}, 6), 'YYYY-MM-DD HH24:MI:SS')",
    )) }}
{% endmacro %}

{% macro bigquery__shrinkage_dialect() %}
    {{ return(dict(
        ab_shrinkage.default__shrinkage_dialect(),
        types={'double': 'float64', 'text': 'string', 'bigint': 'int64', 'boolean': 'bool'},
        quote=['`', '\\`'],
        escapes=[['\\', '\\\\'], ["'", "\\'"], ['\n', '\\n']],
        try_double='safe_cast({0} as float64)',
        without_nan='if(is_nan({0}), null, {0})',
        decimal_text='cast(cast({0} as numeric) as string)',
        micros={'other': 'unix_micros(cast({0} as timestamp))'},
        time_text="format_timestamp('%F %T', timestamp_micros({0}))",
        quantile='percentile_cont({0}, {1})',
        quantile_is_window=true,
    )) }}
{% endmacro %}
