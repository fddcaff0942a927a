format: 1
name: false-sharing
description: Threads take turns along an array, and so write the same lines; try CHUNK = 512
params: {N: 4096, CHUNK: 1, REPEAT: 10000}
code: |
  double x[N], y[N];
  void false_sharing(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for schedule(static, CHUNK)
      for (long i = 0; i < N; i++)
        y[i] += x[i];
    }
  }
