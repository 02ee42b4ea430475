-- One row per experiment, metric and dimension: the chi-square test for a sample ratio mismatch.
{%- set types = ab_shrinkage._dialect().types %}
with splits as (
    select * from {{ ref('int_shrinkage__splits') }}
),

statistics as (
    select
        input_name,
        experiment_id,
        metric,
        is_fullest,
        dimension,
        -- The floor keeps a count that is still tiny after bucketing from raising an alarm alone.
        sum(power(observed - expected, 2) / greatest(expected, 5)) as chi_square,
        cast(
            count(*) - count(distinct bucket) - case when dimension = '' then 0 else count(distinct arm_key) - 1 end
            as {{ types.bigint }}
        ) as df,
        min(shares_from) as shares_from,
        sum(enrolled) as enrolled
    from splits
    group by input_name, experiment_id, metric, is_fullest, dimension
    having sum(observed) > 0
),

-- No engine has the chi-square's tail, but it is a finite sum (Abramowitz and Stegun, 26.4.4 and 26.4.5).
-- With h = chi_square / 2, it adds exp(-h) * h^exponent / exponent! for exponent = df / 2 - 1, df / 2 - 2, ...
-- down to 0 or 1/2, and a normal tail if df is odd. A test has more rows than terms, so its rows number them.
terms as (
    select
        statistics.*,
        cast(
            row_number() over (partition by splits.experiment_id, splits.metric, splits.dimension order by splits.bucket) - 1
            + 0.5 * mod(statistics.df, 2) as {{ types.double }}
        ) as exponent
    from statistics
    inner join splits
        on statistics.experiment_id = splits.experiment_id and statistics.metric = splits.metric and statistics.dimension = splits.dimension
    where statistics.df > 1 and statistics.chi_square > 0
),

log_terms as (
    select
        experiment_id,
        metric,
        dimension,
        exponent * ln(chi_square / 2) - chi_square / 2
        - sum(case when exponent > 0 then ln(exponent) else 0 end) over (partition by experiment_id, metric, dimension order by exponent)
        -- The factorial of a half starts from the square root of pi.
        - 0.5723649429247001 * mod(df, 2) as log_term
    from terms
    where 2 * exponent + 2 <= df
),

series as (
    select
        experiment_id,
        metric,
        dimension,
        sum(case when log_term > -700 then exp(log_term) else 0 end) as total
    from log_terms
    group by experiment_id, metric, dimension
),

tails as (
    select
        statistics.*,
        coalesce(series.total, 0) as series_total,
        sqrt(statistics.chi_square) as chi
    from statistics
    left join series
        on statistics.experiment_id = series.experiment_id and statistics.metric = series.metric and statistics.dimension = series.dimension
),

normal_tails as (
    select
        *,
        {{ ab_shrinkage._two_sided_p('chi') }} as normal_tail
    from tails
),

tested as (
    select
        *,
        case
            when df < 1 then null
            when chi_square = 0 then 1
            else least(series_total + normal_tail * mod(df, 2), 1)
        end as p_value
    from normal_tails
)

select
    input_name,
    experiment_id,
    metric,
    is_fullest,
    dimension,
    chi_square,
    df,
    p_value,
    coalesce(p_value < 0.001, false) as is_mismatch,
    shares_from,
    enrolled
from tested
