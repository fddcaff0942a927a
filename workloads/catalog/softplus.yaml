format: 1
name: softplus
description: Calls exp and log for each element, and is bound by libm
params: {N: 500000, REPEAT: 10}
code: |
  #include <math.h>
  double x[N], y[N];
  void softplus(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (long i = 0; i < N; i++)
        y[i] = log(1.0 + exp(x[i]));
    }
  }
