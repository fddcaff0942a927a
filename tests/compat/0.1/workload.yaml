format: 1
name: stored
description: Gathers through an index array.
params: {n: 1024}
defines: [REAL=double]
entry: gather
code: |
  void gather(int n, const int *index, const REAL *table, REAL *out) {
    #pragma omp parallel for
    for (int i = 0; i < n; i++) out[i] = table[index[i]];
  }
arrays:
  index: {extent: n, values: {linear: [n - 1, -1]}}
  table: {extent: n}
  out: {extent: n}
distribute:
  index: {layout: BLOCK}
  table: {layout: BLOCK}
  out: {layout: BLOCK}
