seeds:
  - name: article_scenarios
    description: The made-up counts of Donnu's article "Empirical Bayes Shrinkage in A/B Testing".
    config: &demo_only
      enabled: "{{ (project_name == 'ab_shrinkage') | as_bool }}"
  - name: article_expected
    description: The results that the article prints. Effects are in percentage points.
    config: *demo_only
  - name: demo_plan
    description: The plan of the demo's experiments.
    # dbt keeps a seed's old columns unless it is loaded afresh.
    config: {<<: *demo_only, full_refresh: true}
