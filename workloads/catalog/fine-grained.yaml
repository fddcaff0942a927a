format: 1
name: fine-grained
description: A tiny parallel loop run many times, so that fork and join outweigh the work
params: {N: 200, REPEAT: 100000}
code: |
  double x[N], y[N];
  void fine_grained(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (long i = 0; i < N; i++)
        y[i] += 0.5 * x[i];
    }
  }
