/* A product in blocks of 4 x 8 that stay in registers. */
#ifndef N
#define N 1120
#endif
double a[N][N], b[N][N], c[N][N];

void kernel(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i += 4)
    for (int j = 0; j < N; j += 8)
      for (int k = 0; k < N; k++)
        for (int y = 0; y < 4; y++)
          for (int x = 0; x < 8; x++) c[i + y][j + x] += a[i + y][k] * b[k][j + x];
}
