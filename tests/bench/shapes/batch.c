/* Many products of small matrices. */
#ifndef N
#define N 300000
#endif
#ifndef M
#define M 14
#endif
float a[N][M][M], b[N][M][M], c[N][M][M];

void kernel(void) {
#pragma omp parallel for
  for (int n = 0; n < N; n++)
    for (int i = 0; i < M; i++)
      for (int j = 0; j < M; j++)
        for (int k = 0; k < M; k++) c[n][i][j] += a[n][i][k] * b[n][k][j];
}
