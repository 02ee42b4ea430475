{% macro _read_history(history) %}
    select
        {{ history.unit.sql }} as unit_id,
        {%- for part in history.parts %}
        {{ part.column.sql }} as {{ part.raw.sql }},
        {%- endfor %}
        {{ ab_shrinkage._as_utc_time(history.valid_from) }} as valid_from,
        {{ ab_shrinkage._as_utc_time(history.valid_to) }} as valid_to
    from {{ history.table.relation }}
{% endmacro %}

{# One row per unit, from the latest snapshot row that was in force at its first exposure. #}
{% macro _history_at_exposure(input, history, units, snapshot) %}
    select * from (
        select
            entered.experiment_id,
            entered.unit_id,
            {%- for part in history.parts %}
            history.{{ part.raw.sql }},
            {%- endfor %}
            row_number() over (
                partition by entered.experiment_id, entered.unit_id
                order by
                    history.valid_from desc
                    {%- for part in history.parts %},
                    {{ ab_shrinkage._as_sort_key(dict(part.raw, sql='history.' ~ part.raw.sql)) }}
                    {%- endfor %}
            ) as recency
        from {{ units }} as entered
        inner join {{ snapshot }} as history
            on {{ ab_shrinkage._is_same_id(dict(input.unit, sql='entered.unit_id'), dict(history.unit, sql='history.unit_id')) }}
        where
            history.valid_from <= entered.exposed_at
            and (history.valid_to is null or history.valid_to > entered.exposed_at)
    ) as in_force
    where recency = 1
{% endmacro %}
