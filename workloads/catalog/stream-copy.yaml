format: 1
name: stream-copy
description: Copies one array to another
params: {N: 10000000, REPEAT: 5}
code: |
  double a[N], b[N];
  void stream_copy(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (long i = 0; i < N; i++)
        a[i] = b[i];
    }
  }
