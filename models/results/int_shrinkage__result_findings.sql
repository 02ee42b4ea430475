-- One row per finding about trust and the results.
{% set by_dimension = ['experiment_id', 'dimension'] %}

with designs as (
    select * from {{ ref('int_shrinkage__designs') }}
),

mismatches as (
    select balance.*
    from {{ ref('int_shrinkage__balance') }} as balance
    inner join designs on {{ same('balance', 'designs', by_dimension) }}
    where designs.is_mismatch
)

select {{ finding("'sample_ratio_mismatch'", "'error'", ['experiment_id'], 'enrolled', sentence("Experiment
    '{experiment_id}': the arms' sizes do not fit the plan's shares (p < 0.001), so it is untrusted. Look for units that
    one arm loses in assignment or logging.")) }}
from mismatches
where dimension = '' and has_shares
union all
select {{ finding("'sample_ratio_mismatch'", "'warn'", ['experiment_id'], 'enrolled', sentence("Experiment
    '{experiment_id}': the arms' sizes do not fit equal shares (p < 0.001), so it is untrusted. If the split was meant to
    be uneven, declare each arm's share in a plan table, and name that table in the var shrinkage__plan.")) }}
from mismatches
where dimension = '' and not has_shares
union all
select {{ finding("'dimension_mismatch'", "'warn'", by_dimension, 'enrolled', sentence("Experiment '{experiment_id}': the
    split between arms differs by '{dimension}' (p < 0.001), so that dimension is untrusted. Check that its values date
    from before assignment.")) }}
from mismatches
where dimension <> ''
union all
select {{ finding("'undeclared_dimension'", "'info'", by_dimension, 'coalesce(enrolled, 1)', sentence("Experiment
    '{experiment_id}': the plan did not declare '{dimension}'. Treat what it shows as a lead, and test it again.")) }}
from designs
where dimension <> '' and not is_declared
union all
select {{ finding("'short_test'", "'info'", ['experiment_id'], 'coalesce(enrolled, 1)', sentence("Experiment
    '{experiment_id}' ran for {#greatest(days_run, 0)} days. Run it for a whole week, to see every weekday.")) }}
from designs
where dimension = '' and days_run < 7
union all
select {{ finding("'worse_segment'", "'info'", segment_keys(), 'coalesce(control_units + variant_units, 1)', sentence(
    "Experiment '{experiment_id}': arm '{arm}' makes '{metric}' worse where {dimension} is '{segment}', even after
    shrinkage. Look into it before shipping.")) }}
from {{ ref('shrinkage__segments') }}
where verdict = 'worse'
union all
select {{ finding("'too_many_segments'", "'error'", pool_keys(), 'segments_left_out', sentence("Experiment
    '{experiment_id}': dimension '{dimension}' has {#segments_left_out} segments, and the limit is "
    ~ '{:,}'.format(settings().most_segments) ~ ". Keep the largest with `top`, or group its values.")) }}
from {{ ref('shrinkage__pools') }}
where status = 'too_many_segments'
