name: sparse
description: A power iteration whose columns change once, and a scatter
params: {N: 50}
code: |
  int start[N + 1], column[4 * N], target[N];
  double value[4 * N], x[N], y[N];
  void sparse(void) {
    for (int step = 0; step < 6; step++) {
      if (step == 3)
        for (int k = 0; k < 4 * N; k++) column[k] = (column[k] + 7) % N;
      double total = 0;
      for (int i = 0; i < N; i++) {
        double sum = x[i];
        for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
        y[i] = sum;
        total += sum;
      }
      for (int i = 0; i < N; i++) x[target[i]] = y[i] / total;
    }
  }
matrix:
  random: {rows: N, per_row: 4}
  row_starts: start
  column_indices: column
arrays:
  target: {values: permutation}
distribute:
  y: {layout: BLOCK}
  x: {align: y}
  value: {layout: BLOCK}
  start: {layout: BLOCK}
