/* A convolution layer, which skips what lies outside the image. */
#ifndef N
#define N 100
#endif
#ifndef C
#define C 96
#endif
float in[C][N][N], out[C][N][N], weight[C][C][3][3];

void kernel(void) {
#pragma omp parallel for
  for (int o = 0; o < C; o++)
    for (int c = 0; c < C; c++)
      for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++)
          for (int v = -1; v <= 1; v++)
            for (int u = -1; u <= 1; u++)
              if (y + v >= 0 && y + v < N && x + u >= 0 && x + u < N)
                out[o][y][x] += weight[o][c][v + 1][u + 1] * in[c][y + v][x + u];
}
