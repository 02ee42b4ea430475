packages:
  - local: vendor/ab_shrinkage
