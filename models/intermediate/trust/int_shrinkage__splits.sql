-- One row per experiment, metric, dimension, bucket and arm: how many were randomised to it, and how many should be.
select * from {{ ref('int_shrinkage__arm_splits') }}
union all
select * from {{ ref('int_shrinkage__segment_splits') }}
