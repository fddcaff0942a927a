/* One sweep of a stencil of 27 points, written as loops. */
#ifndef N
#define N 330
#endif
double u[N][N][N], v[N][N][N], weight[3][3][3];

void kernel(void) {
#pragma omp parallel for
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      for (int k = 1; k < N - 1; k++) {
        double sum = 0;
        for (int a = 0; a < 3; a++)
          for (int b = 0; b < 3; b++)
            for (int c = 0; c < 3; c++) sum += weight[a][b][c] * u[i + a - 1][j + b - 1][k + c - 1];
        v[i][j][k] = sum;
      }
}
