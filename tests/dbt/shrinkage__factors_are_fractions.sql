select * from {{ ref('shrinkage__segments') }}
where (shrunk_effect is not null or status = 'ok') and not coalesce(shrinkage_factor between 0 and 1, false)
