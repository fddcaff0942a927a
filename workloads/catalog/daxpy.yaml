format: 1
name: daxpy
description: Adds a multiple of one vector to another, in place
params: {N: 10000000, REPEAT: 5}
code: |
  double x[N], y[N];
  void daxpy(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (long i = 0; i < N; i++)
        y[i] += 0.5 * x[i];
    }
  }
