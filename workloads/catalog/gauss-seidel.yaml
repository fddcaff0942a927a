format: 1
name: gauss-seidel
description: Relaxation in place, where each point waits for the one before; serial
params: {N: 1000, STEPS: 20}
code: |
  double A[N][N];
  void gauss_seidel(void) {
    for (int step = 0; step < STEPS; step++)
      for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
          A[i][j] = 0.25 * (A[i - 1][j] + A[i + 1][j] + A[i][j + 1] + A[i][j - 1]);
  }
