format: 1
name: matmul
description: Dense matrix product in the order i, k, j, which walks along rows
params: {N: 500, REPEAT: 1}
code: |
  double A[N][N], B[N][N], C[N][N];
  void matmul(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (int i = 0; i < N; i++)
        for (int k = 0; k < N; k++)
          for (int j = 0; j < N; j++)
            C[i][j] += A[i][k] * B[k][j];
    }
  }
