format: 1
name: product
description: Products of matrices of floats, in the order i, k, j
params: {N: 512, REPEAT: 100}
code: |
  float A[N][N], B[N][N], C[N][N];
  void products(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (int i = 0; i < N; i++)
        for (int k = 0; k < N; k++) {
          const float a = A[i][k];
          for (int j = 0; j < N; j++) C[i][j] += a * B[k][j];
        }
    }
  }
