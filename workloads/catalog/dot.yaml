format: 1
name: dot
description: Dot product of two vectors
params: {N: 10000000, REPEAT: 5}
code: |
  double x[N], y[N];
  double total;
  void dot(void) {
    double sum = 0;
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for simd reduction(+ : sum)
      for (long i = 0; i < N; i++)
        sum += x[i] * y[i];
    }
    total = sum;
  }
distribute:
  x: {layout: BLOCK}
  y: {align: x}
