/* A Cholesky factorization by inner products. */
#ifndef N
#define N 1900
#endif
double a[N][N];

void kernel(void) {
  for (int j = 0; j < N; j++) {
    for (int k = 0; k < j; k++) a[j][j] -= a[j][k] * a[j][k];
#pragma omp parallel for
    for (int i = j + 1; i < N; i++) {
      double sum = a[i][j];
      for (int k = 0; k < j; k++) sum -= a[i][k] * a[j][k];
      a[i][j] = sum / a[j][j];
    }
  }
}
