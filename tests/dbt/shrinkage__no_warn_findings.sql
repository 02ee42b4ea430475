{{ config(severity='warn') }}
-- depends_on: {{ ref('int_shrinkage__findings') }}
-- depends_on: {{ ref('shrinkage__checks') }}
select * from {{ ab_shrinkage._latest_findings() }}
where severity = 'warn'
