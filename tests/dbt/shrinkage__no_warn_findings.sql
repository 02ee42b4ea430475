{{ config(severity='warn') }}

select * from {{ ref('shrinkage__checks') }}
where severity = 'warn'
