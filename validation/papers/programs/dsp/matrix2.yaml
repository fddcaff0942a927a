format: 1
name: matrix2
description: The same product, with the first and last terms outside the inner loop
params: {N: 32}
code: |
  float a[N][N], b[N][N], c[N][N];
  void matrix2(void) {
    #pragma omp parallel for
    for (int column = 0; column < N; column++)
      for (int row = 0; row < N; row++) {
        float sum = a[row][0] * b[column][0];
        for (int k = 1; k < N - 1; k++) sum += a[row][k] * b[column][k];
        c[column][row] = sum + a[row][N - 1] * b[column][N - 1];
      }
  }
