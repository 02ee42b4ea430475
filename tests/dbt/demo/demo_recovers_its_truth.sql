-- demo_users.sql holds the truth. Three standard errors leave room for the one draw that the demo is.
{{ config(enabled=project_name == 'ab_shrinkage') }}

select count(*) as platforms_recovered
from {{ ref('shrinkage__segments') }}
where
    experiment_id = 'new_checkout' and metric = 'purchase' and dimension = 'platform'
    and abs(shrunk_effect - case when segment = 'Android' then -0.03 else 0.02 end) < 3 * posterior_se
having count(*) <> 4
