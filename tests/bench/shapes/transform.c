/* A four-deep contraction with a small matrix, as in a change of basis. */
#ifndef N
#define N 1000
#endif
#ifndef M
#define M 30
#endif
double in[N][N][M], out[N][N][M], basis[M][M];

void kernel(void) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int p = 0; p < M; p++) {
        double sum = 0;
        for (int q = 0; q < M; q++) sum += in[i][j][q] * basis[q][p];
        out[i][j][p] = sum;
      }
}
