format: 1
name: matmul-ijk
description: Dense matrix product by dot products, which walks down the columns of B
params: {N: 400, REPEAT: 1}
code: |
  double A[N][N], B[N][N], C[N][N];
  void matmul_ijk(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
          double sum = 0;
          for (int k = 0; k < N; k++)
            sum += A[i][k] * B[k][j];
          C[i][j] += sum;
        }
    }
  }
