format: 1
name: matrix-vector
description: DSPStone's mat1x3, enlarged to N x N
params: {N: 64}
code: |
  float h[N][N], x[N], y[N];
  void matrix_vector(void) {
    #pragma omp parallel for
    for (int i = 0; i < N; i++) {
      float sum = 0;
      for (int j = 0; j < N; j++) sum += h[i][j] * x[j];
      y[i] = sum;
    }
  }
