/* The textbook product, which walks down columns. */
#ifndef N
#define N 1000
#endif
double a[N][N], b[N][N], c[N][N];

void kernel(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++) c[i][j] += a[i][k] * b[k][j];
}
