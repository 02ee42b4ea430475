select * from {{ ref('shrinkage__checks') }}
where severity = 'error'
