unit_tests:
  - name: shrinkage__a_verdict_needs_the_whole_interval_its_own_evidence_and_trust
    model: shrinkage__segments
    config: &demo_only
      enabled: "{{ (project_name == 'ab_shrinkage' and target.type == 'duckdb' and var('shrinkage__python', true) | lower == 'true') | as_bool }}"
    given:
      - {input: ref('int_shrinkage__findings'), rows: []}
      - {input: ref('stg_shrinkage__inputs'), rows: []}
      - {input: ref('int_shrinkage__toplines'), rows: []}
      - {input: ref('int_shrinkage__programme'), rows: []}
      - {input: ref('int_shrinkage__raw_ranks'), rows: [{experiment_id: test, metric: refunds, arm: new, dimension: sound, segment: small, is_harmed: true}]}
      - {input: ref('int_shrinkage__build'), rows: [{has_python: true, one_sided_z: 1.645}]}
      - input: ref('int_shrinkage__designs')
        rows:
          - {experiment_id: test, metric: refunds, arm: new, dimension: sound, is_trusted: true}
          - {experiment_id: test, metric: refunds, arm: new, dimension: broken, is_trusted: false}
      - input: ref('int_shrinkage__pools')
        format: csv
        rows: |
          experiment_id,metric,arm,dimension,direction
          test,refunds,new,sound,-1
          test,refunds,new,broken,-1
      - input: ref('int_shrinkage__effects')
        format: csv
        rows: |
          experiment_id,metric,arm,dimension,segment,direction,cautious_z
          test,refunds,new,sound,fewer,-1,-2
          test,refunds,new,sound,carried,-1,-1.5
          test,refunds,new,sound,more,-1,2
          test,refunds,new,sound,either,-1,-2
          test,refunds,new,sound,small,-1,5
          test,refunds,new,broken,fewer,-1,-2
      - input: ref('int_shrinkage__posteriors')
        format: csv
        rows: |
          experiment_id,metric,arm,dimension,segment,q,shrunk_low,shrunk_effect,shrunk_high,pooled_effect
          test,refunds,new,sound,fewer,9,-3,-2,-1,-1
          test,refunds,new,sound,carried,9,-3,-2,-1,-1
          test,refunds,new,sound,more,9,1,2,3,-1
          test,refunds,new,sound,either,9,-2,-1,1,-1
          test,refunds,new,sound,small,9,-1,1,3,-1
          test,refunds,new,broken,fewer,9,-3,-2,-1,-1
    expect:
      format: csv
      rows: |
        dimension,segment,verdict,shrunk_rank
        sound,fewer,better,1
        sound,carried,follows_overall,1
        sound,either,unclear,3
        sound,small,worse,4
        sound,more,worse,5
        broken,fewer,untrusted,1
