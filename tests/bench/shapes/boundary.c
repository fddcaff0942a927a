/* One sweep of a stencil that tests for the boundary at every point. */
#ifndef N
#define N 560
#endif
float u[N][N][N], v[N][N][N];

void kernel(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        if (i == 0 || j == 0 || k == 0 || i == N - 1 || j == N - 1 || k == N - 1)
          v[i][j][k] = u[i][j][k];
        else
          v[i][j][k] = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] + u[i][j + 1][k] +
                       u[i][j][k - 1] + u[i][j][k + 1] - 6 * u[i][j][k];
}
