format: 1
name: matvec
description: Dense matrix times vector, row by row
params: {N: 2000, REPEAT: 15}
code: |
  double A[N][N], x[N], y[N];
  void matvec(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (int i = 0; i < N; i++) {
        double sum = 0;
        for (int j = 0; j < N; j++)
          sum += A[i][j] * x[j];
        y[i] += sum;
      }
    }
  }
distribute:
  A: {layout: "BLOCK, *"}
  x: {layout: BLOCK}
  y: {align: x}
