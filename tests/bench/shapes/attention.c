/* The scores and the weighted sums of causal attention. */
#ifndef N
#define N 2000
#endif
#ifndef H
#define H 6
#endif
#ifndef D
#define D 64
#endif
float q[H][N][D], k[H][N][D], v[H][N][D], out[H][N][D], score[H][N][N];

void kernel(void) {
#pragma omp parallel for
  for (int h = 0; h < H; h++)
    for (int i = 0; i < N; i++) {
      for (int j = 0; j < N; j++)
        if (j <= i) {
          float sum = 0;
          for (int d = 0; d < D; d++) sum += q[h][i][d] * k[h][j][d];
          score[h][i][j] = sum;
        }
      for (int j = 0; j <= i; j++)
        for (int d = 0; d < D; d++) out[h][i][d] += score[h][i][j] * v[h][j][d];
    }
}
