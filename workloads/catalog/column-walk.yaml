format: 1
name: column-walk
description: Transposed matrix times vector, down the columns; compare N = 1000 with 1024
params: {N: 1000, REPEAT: 30}
code: |
  double A[N][N], x[N], y[N];
  void column_walk(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (int i = 0; i < N; i++) {
        double sum = 0;
        for (int j = 0; j < N; j++)
          sum += A[j][i] * x[j];
        y[i] += sum;
      }
    }
  }
