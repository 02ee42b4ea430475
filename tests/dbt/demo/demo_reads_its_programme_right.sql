-- demo_exposures.sql holds the truth: the ranking and the banner do nothing, and the search has a ramp that its plan lacks.
{{ config(enabled=project_name == 'ab_shrinkage') }}

select count(*) as tests_read_right
from {{ ref('shrinkage__experiments') }}
where
    role = 'primary'
    and case experiment_id
        when 'new_checkout' then is_trusted and state = 'finished' and z > 3
        when 'ranking' then is_trusted and state = 'finished' and abs(z) < 3
        when 'banner' then is_trusted and state = 'running' and abs(z) < 3
        when 'search' then not is_trusted
    end
having count(*) <> 4
