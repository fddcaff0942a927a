format: 1
name: lu
description: LU factorization without pivoting, whose parallel loop shrinks at every step
params: {N: 700, REPEAT: 1}
code: |
  double A[N][N], LU[N][N];
  void lu(void) {
    for (int r = 0; r < REPEAT; r++) {
      #pragma omp parallel for
      for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++)
          LU[i][j] = A[i][j];
        LU[i][i] += 2.0 * N;  // A dominant diagonal needs no pivoting.
      }
      for (int k = 0; k < N - 1; k++) {
        #pragma omp parallel for
        for (int i = k + 1; i < N; i++) {
          double multiplier = LU[i][k] / LU[k][k];
          LU[i][k] = multiplier;
          for (int j = k + 1; j < N; j++)
            LU[i][j] -= multiplier * LU[k][j];
        }
      }
    }
  }
distribute:
  LU: {layout: "CYCLIC, *"}
  A: {align: LU}
