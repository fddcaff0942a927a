format: 1
name: sp2-jacobi
description: A stand-in for the SP-2 study's Jacobi; a step is a sweep and a copy back
params: {N: 1024, STEPS: 95}
code: |
  double A[N][N], B[N][N];
  void jacobi(void) {
    for (int step = 0; step < STEPS; step++) {
      for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
          B[i][j] = 0.25 * (A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1]);
      for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
          A[i][j] = B[i][j];
    }
  }
distribute:
  A: {layout: "BLOCK, *"}
  B: {align: A}
