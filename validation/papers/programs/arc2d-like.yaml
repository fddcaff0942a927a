format: 1
name: arc2d-like
description: A stand-in for ARC2D, in which light loops leave the rows in cache for heavy ones
params: {N: 64, STEPS: 500}
setup: place
entry: run
code: |
  typedef double Grid[N][N];
  Grid q, rhs, scale, pivot;
  // Each thread touches its own rows first.
  void place(void) {
    #pragma omp parallel for
    for (int j = 0; j < N; j++)
      for (int i = 0; i < N; i++)
        q[j][i] = rhs[j][i] = scale[j][i] = pivot[j][i] = 1;
  }

  void run(void) {
    for (int step = 0; step < STEPS; step++) {
      #pragma omp parallel for
      for (int j = 1; j < N - 1; j++)
        for (int i = 1; i < N - 1; i++)
          rhs[j][i] = (q[j][i - 1] + q[j][i + 1] + q[j - 1][i] + q[j + 1][i] - 4 * q[j][i]) /
                      (1 + scale[j][i]);
      #pragma omp parallel for
      for (int j = 1; j < N - 1; j++)
        for (int i = 1; i < N - 1; i++) rhs[j][i] *= 0.1;
      #pragma omp parallel for
      for (int j = 1; j < N - 1; j++) {
        for (int i = 1; i < N - 1; i++) {
          pivot[j][i] = 1 / (4 - pivot[j][i - 1]);
          rhs[j][i] = (rhs[j][i] + rhs[j][i - 1]) * pivot[j][i];
        }
        for (int i = N - 2; i >= 1; i--) rhs[j][i] += pivot[j][i] * rhs[j][i + 1];
      }
      #pragma omp parallel for
      for (int j = 1; j < N - 1; j++)
        for (int i = 1; i < N - 1; i++) q[j][i] += rhs[j][i];
    }
  }
