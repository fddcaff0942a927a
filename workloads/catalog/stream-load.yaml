format: 1
name: stream-load
description: Sums one array, and so only reads
params: {N: 20000000, REPEAT: 5}
code: |
  double a[N];
  double total;
  void stream_load(void) {
    double sum = 0;
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for simd reduction(+ : sum)
      for (long i = 0; i < N; i++)
        sum += a[i];
    }
    total = sum;
  }
