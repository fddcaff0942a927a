format: 1
name: transpose
description: Writes the transpose of one matrix into another
params: {N: 1500, REPEAT: 10}
code: |
  double A[N][N], B[N][N];
  void transpose(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
          B[i][j] = A[j][i];
    }
  }
