/* A tiled product, whose bounds are minima and whose rows have 48 elements. */
#ifndef N
#define N 1000
#endif
#ifndef T
#define T 48
#endif
#define MIN(x, y) ((x) < (y) ? (x) : (y))
double a[N][N], b[N][N], c[N][N];

void kernel(void) {
#pragma omp parallel for
  for (int ii = 0; ii < N; ii += T)
    for (int kk = 0; kk < N; kk += T)
      for (int jj = 0; jj < N; jj += T)
        for (int i = ii; i < MIN(ii + T, N); i++)
          for (int k = kk; k < MIN(kk + T, N); k++)
            for (int j = jj; j < MIN(jj + T, N); j++) c[i][j] += a[i][k] * b[k][j];
}
