domain: "[n] -> { Load[i] : 0 <= i < n; Update[i, j] : 0 <= j < i < n; Divide[i] : 0 <= i < n }"
child:
  schedule: "[{ Load[i] -> [(i)]; Update[i, j] -> [(i)]; Divide[i] -> [(i)] }]"
  child:
    sequence:
    - filter: "{ Load[i] }"
    - filter: "{ Update[i, j] }"
      child:
        schedule: "[{ Update[i, j] -> [(j)] }]"
    - filter: "{ Divide[i] }"
