format: 1
name: jacobi
description: Jacobi relaxation on a square grid; a step is a sweep there and a sweep back
params: {N: 1000, STEPS: 40}
code: |
  double A[N][N], B[N][N];
  void jacobi(void) {
    for (int step = 0; step < STEPS; step++) {
      #pragma omp parallel for
      for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
          B[i][j] = 0.25 * (A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1]);
      #pragma omp parallel for
      for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
          A[i][j] = 0.25 * (B[i - 1][j] + B[i + 1][j] + B[i][j - 1] + B[i][j + 1]);
    }
  }
distribute:
  A: {layout: "BLOCK, *"}
  B: {align: A}
