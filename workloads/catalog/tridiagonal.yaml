format: 1
name: tridiagonal
description: Solves a tridiagonal system, with a division in the recurrence; serial
params: {N: 500000, REPEAT: 15}
code: |
  double lower[N], diagonal[N], upper[N], b[N], factor[N], x[N];
  void tridiagonal(void) {
    for (int r = 0; r < REPEAT; r++) {
      double f = 0, y = 0;
      for (long i = 0; i < N; i++) {
        // The shift by 4 makes the diagonal dominant, so no pivoting is needed.
        double inverse = 1.0 / (diagonal[i] + 4.0 - lower[i] * f);
        f = upper[i] * inverse;
        y = (b[i] - lower[i] * y) * inverse;
        factor[i] = f;
        x[i] = y;
      }
      for (long i = N - 2; i >= 0; i--)
        x[i] -= factor[i] * x[i + 1];
    }
  }
