/* A 7 x 7 filter over an image. */
#ifndef N
#define N 4500
#endif
#ifndef K
#define K 7
#endif
float in[N + K][N + K], out[N][N], weight[K][K];

void kernel(void) {
#pragma omp parallel for
  for (int y = 0; y < N; y++)
    for (int x = 0; x < N; x++) {
      float sum = 0;
      for (int v = 0; v < K; v++)
        for (int u = 0; u < K; u++) sum += weight[v][u] * in[y + v][x + u];
      out[y][x] = sum;
    }
}
