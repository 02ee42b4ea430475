{#
    A segment's place in its pool, from 1 for the largest gain. Gains that are equal on paper, such as 0.06 - 0.05 and
    0.03 - 0.02, differ by rounding, so the place counts only those that are larger by one part in 1e11.
    The order is by log size in such parts. Adding 800 keeps the log of every double above zero.
#}
{% macro _rank_in_pool(gain) -%}
    case
        when {{ gain }} is not null
            then 1 + count(*) over (
                partition by experiment_id, metric, arm, dimension
                order by case when {{ gain }} = 0 then 0 else sign({{ gain }}) * (ln(abs({{ gain }})) + 800) * 1e11 end desc nulls last
                range between unbounded preceding and 1 preceding
            )
    end
{%- endmacro %}
