format: 1
name: prefix-sum
description: Running totals of an array, bound by the latency of addition; serial
params: {N: 1000000, REPEAT: 60}
code: |
  double x[N], totals[N];
  void prefix_sum(void) {
    for (int r = 0; r < REPEAT; r++) {
      double sum = 0;
      for (long i = 0; i < N; i++) {
        sum += x[i];
        totals[i] = sum;
      }
    }
  }
