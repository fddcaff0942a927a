format: 1
name: horner
description: Evaluates one polynomial at many points by Horner's rule
params: {N: 100000, DEGREE: 32, REPEAT: 20}
code: |
  double coefficient[DEGREE + 1], x[N], y[N];
  void horner(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (long i = 0; i < N; i++) {
        double value = coefficient[DEGREE];
        for (int d = DEGREE - 1; d >= 0; d--)
          value = value * x[i] + coefficient[d];
        y[i] = value;
      }
    }
  }
