format: 1
name: matrix1
description: DSPStone's matrix product, with B and C stored by columns
params: {N: 32}
code: |
  float a[N][N], b[N][N], c[N][N];
  void matrix1(void) {
    #pragma omp parallel for
    for (int column = 0; column < N; column++)
      for (int row = 0; row < N; row++) {
        c[column][row] = 0;
        for (int k = 0; k < N; k++) c[column][row] += a[row][k] * b[column][k];
      }
  }
