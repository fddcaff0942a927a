/* The product of two lower triangles. */
#ifndef N
#define N 1600
#endif
double a[N][N], b[N][N], c[N][N];

void kernel(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int k = 0; k <= i; k++)
      for (int j = 0; j <= k; j++) c[i][j] += a[i][k] * b[k][j];
}
