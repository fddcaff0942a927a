format: 1
name: spmv
description: Sparse matrix times vector, in compressed rows with random columns
params: {N: 200000, PER_ROW: 16, REPEAT: 15}
code: |
  int row_start[N + 1], column[N * PER_ROW];
  double value[N * PER_ROW], x[N], y[N];
  void spmv(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (int i = 0; i < N; i++) {
        double sum = 0;
        for (int k = row_start[i]; k < row_start[i + 1]; k++)
          sum += value[k] * x[column[k]];
        y[i] = sum;
      }
    }
  }
matrix:
  random: {rows: N, per_row: PER_ROW}
  row_starts: row_start
  column_indices: column
distribute:
  y: {layout: BLOCK}
  x: {align: y}
