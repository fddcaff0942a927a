format: 1
name: triangular
description: Lower triangular matrix times vector, whose rows grow; compare the schedules
params: {N: 2000, REPEAT: 30}
code: |
  double L[N][N], x[N], y[N];
  void triangular(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (int i = 0; i < N; i++) {
        double sum = 0;
        for (int j = 0; j <= i; j++)
          sum += L[i][j] * x[j];
        y[i] += sum;
      }
    }
  }
