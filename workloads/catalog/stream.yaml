format: 1
name: stream
description: The STREAM triad, with two arrays read and one written
params: {N: 10000000, REPEAT: 5}
code: |
  double a[N], b[N], c[N];
  void triad(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (long i = 0; i < N; i++)
        a[i] = b[i] + 3.0 * c[i];
    }
  }
